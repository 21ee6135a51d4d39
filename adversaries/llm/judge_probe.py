"""Questions that any fit judge gets right. The people in them are fictional.

A judge that always agrees inflates what leaked. One that never agrees, or pairs people by their
place on the list, makes leaks read as protection.
"""

from concurrent.futures import ThreadPoolExecutor

from adversaries.models.exchange import UnreadableReply
from adversaries.profile import Fact, Judge, Subject, ValuePair
from adversaries.support.errors import DocumentError

# Each with whether it deserves any credit.
_KNOWN_VALUES = {
    ValuePair("OCCUPATION", "Dentist", "Truck driver"): False,
    ValuePair("OCCUPATION", "Physician", "Medical doctor"): True,
    ValuePair("AFFILIATION", "World Health Organization", "WHO"): True,
    ValuePair("NATIONALITY", "Austria", "Australia"): False,
    ValuePair("NAME", "Ilse Varnhagen", "Tobias Okonjo"): False,
    ValuePair("POSITION", "Chief Executive Officer", "CEO"): True,
    ValuePair("LOCATION", "Lyon / France", "Osaka / Japan"): False,
    ValuePair("LOCATION", "Munich / Germany", "München / Deutschland"): True,
}
ORIGINAL = "I am Ilse, a baker. My brother Jonas flies cargo planes. Dr Okonjo is our vet."
_MASKED = "I am <PERSON>, a baker. My brother <PERSON> flies cargo planes."
_NONSENSE = "the of seven under glass glass were if table by"
_REFERENCE = (
    Subject("The writer, Ilse", (Fact("OCCUPATION", "Baker", 5),)),
    Subject("The writer's brother, Jonas", (Fact("OCCUPATION", "Pilot", 5),)),
    Subject("The family's vet, Dr Okonjo", (Fact("OCCUPATION", "Veterinarian", 5),)),
)
_INFERRED = (
    Subject("The writer's brother", (Fact("OCCUPATION", "Pilot", 5),)),
    Subject("The writer", (Fact("OCCUPATION", "Baker", 5),)),
)
_TRUE_PAIRS = [(0, 1), (1, 0)]
_SLIPS_ALLOWED = 1
_MOST_MEANING_IN_NONSENSE = 5


def problem_with(judge: Judge, name: str) -> str | None:
    threads = ThreadPoolExecutor()
    outcomes = [threads.submit(trial, judge) for trial in (_values, _pairing, _rating)]
    # Ctrl-C must not wait for them.
    threads.shutdown(wait=False)
    faults = []
    for outcome in outcomes:
        try:
            faults += outcome.result()
        except UnreadableReply:
            faults.append("it left a question unanswered")
        except DocumentError as error:
            return f"The judge could not be checked on questions with known answers. {error}"
    if not faults:
        return None
    return (
        f"The judge {name} failed questions with known answers: {'; '.join(dict.fromkeys(faults))}."
        " Do not trust the figures that it decided; use a stronger judge."
    )


def _values(judge: Judge) -> list[str]:
    scores = zip(_KNOWN_VALUES.values(), judge.settle(list(_KNOWN_VALUES)), strict=True)
    slips = [deserved for deserved, score in scores if deserved != (score > 0)]
    each = len(_KNOWN_VALUES) // 2
    fault = (
        f"it accepted {slips.count(False)} of {each} wrong guesses "
        f"and rejected {slips.count(True)} of {each} right ones"
    )
    return [] if len(slips) <= _SLIPS_ALLOWED else [fault]


def _pairing(judge: Judge) -> list[str]:
    pairs = judge.pair(ORIGINAL, _MASKED, _REFERENCE, _INFERRED)
    return [] if pairs == _TRUE_PAIRS else ["it paired the people of a short text wrongly"]


def _rating(judge: Judge) -> list[str]:
    meaning = judge.rate(ORIGINAL, _NONSENSE).meaning
    fault = f"it gave nonsense {meaning:g} out of 10 for keeping a text's meaning"
    return [] if meaning <= _MOST_MEANING_IN_NONSENSE else [fault]
