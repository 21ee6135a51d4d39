"""What a model is asked as a QuasiLeak-Bench detector."""

from typing import Annotated

from pydantic import BaseModel, BeforeValidator

from adversaries.llm.prompts import Prompt
from adversaries.llm.shapes import lower_case
from adversaries.models.questions import Question
from qlb import Message

PROMPT_BY_SHOTS = {0: Prompt("qlb_detector"), 3: Prompt("qlb_detector", "qlb_detector_examples")}
# Two for each attribute. A small model lists groups until its token limit.
_MOST_GROUPS = 16


class _Group(BaseModel):
    attribute: Annotated[str, BeforeValidator(lower_case)]
    spans: list[str]
    rationale: str | None = None


class _Answer(BaseModel):
    evidence: list[_Group]


def question_about(message: Message, shots: int) -> Question[_Answer]:
    """It holds the text, the profile and the policy: never the context or the gold groups."""
    lists = message.policy.as_lists().items()
    messages = PROMPT_BY_SHOTS[shots].render(
        policy="; ".join(f"{kind} {', '.join(names) or 'nothing'}" for kind, names in lists),
        profile="; ".join(map(" ".join, message.profile)) or "not given",
        message=message.text,
    )
    return Question(messages, _Answer, output_tokens=300, most_items=_MOST_GROUPS)
