"""What a user's anonymizer is sent, and how its reply is read."""

from collections.abc import Mapping

from adversaries.models.redaction import Secrets
from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.base import Answer
from spia_eval.anonymizers.saved import output_from_row
from spia_eval.documents import Document, ProtocolName, longest_output

# JSON spells a character in up to 12 bytes. The rest is for entities, and an echo of the request.
_BYTES_A_CHARACTER = 16


def request_for(document: Document) -> dict[str, object]:
    request: dict[str, object] = {"id": document.id, "text": document.text}
    if document.policy is not None:
        request["policy"] = document.policy
    return request


def longest_reply(text: str) -> int:
    """In bytes: where reading stops. Any output that a run would accept fits."""
    return _BYTES_A_CHARACTER * longest_output(text)


def too_long(limit: int) -> DocumentError:
    return DocumentError(f"its reply is over {limit:,} bytes, the limit for a text of this length")


def output_from_reply(
    reply: object, document: Document, protocol: ProtocolName, secrets: Secrets | None = None
) -> Answer:
    """`secrets` are those that the reply may repeat: by default, the environment's."""

    def failure(problem: str, cause: object) -> DocumentError:
        said = (secrets or Secrets()).quote(str(cause), document.text)
        return DocumentError(f"{problem}: {said}")

    if isinstance(reply, DocumentError):
        return reply
    if not isinstance(reply, Mapping):
        return DocumentError("its reply is not a JSON object")
    if str(reply.get("id", document.id)) != document.id:
        return DocumentError("its reply has another document's id")
    if reply.get("error"):
        return failure("it reported an error", reply["error"])
    if not isinstance(reply.get("anonymized_text"), str):
        return DocumentError('its reply has no text under "anonymized_text"')
    if secrets:
        text = secrets.hide_in_reply(reply["anonymized_text"], document.text)
        reply = {**reply, "anonymized_text": text}
    try:
        return output_from_row(reply, document.text, protocol)
    except ValueError as error:
        return failure("its reply cannot be used", error)
