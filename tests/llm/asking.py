"""The smallest question, for tests of the client."""

from concurrent.futures import ThreadPoolExecutor

from pydantic import BaseModel

from adversaries.models.client import ModelPool
from adversaries.models.questions import Question
from adversaries.support.errors import DocumentError, InputError

GOOD = {"answer": 7}
CLAUDE = "anthropic/claude-sonnet-4-6"


class Answer(BaseModel):
    answer: int


def model_on(server, name="openai/scripted", pool=None):
    at_origin = name.startswith(("ollama", "anthropic", "bedrock"))
    return (pool or ModelPool()).model("judge", name, server.origin if at_origin else server.url)


def ask(model, text="How many?", **options):
    messages = [{"role": "system", "content": "Reply in JSON."}, {"role": "user", "content": text}]
    return model.ask(Question(messages, Answer, **options)).answer


def ask_at_once(model, texts):
    """Each answer, or the error in its place."""

    def attempt(text):
        try:
            return ask(model, str(text))
        except (DocumentError, InputError) as error:
            return error

    with ThreadPoolExecutor(len(texts)) as threads:
        return list(threads.map(attempt, texts))
