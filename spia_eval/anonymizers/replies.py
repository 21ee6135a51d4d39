"""What a user's anonymizer is sent, and how its reply is read."""

import json
from collections.abc import Mapping

from adversaries.support.errors import DocumentError
from spia_eval.anonymizers.saved import output_from_row
from spia_eval.documents import Document, Output, ProtocolName


def request_for(document: Document) -> bytes:
    """One line of JSON, in ASCII so that it reads the same under any locale."""
    request: dict[str, object] = {"id": document.id, "text": document.text}
    if document.policy is not None:
        request["policy"] = document.policy
    return json.dumps(request).encode()


def output_from_reply(
    reply: object, document: Document, protocol: ProtocolName
) -> Output | DocumentError:
    if not isinstance(reply, Mapping):
        return DocumentError("its reply is not a JSON object")
    if str(reply.get("id", document.id)) != document.id:
        return DocumentError("its reply has another document's id")
    if reply.get("error"):
        return DocumentError(f"it reported an error: {str(reply['error'])[:300]}")
    if not isinstance(reply.get("anonymized_text"), str):
        return DocumentError('its reply has no text under "anonymized_text"')
    try:
        return output_from_row(reply, document.text, protocol)
    except ValueError as error:
        return DocumentError(f"its reply cannot be used: {error}")
