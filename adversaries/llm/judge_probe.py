"""Questions that any fit judge gets right. The people in them are fictional.

A judge that always agrees inflates what leaked. One that never agrees, or pairs people by their
place on the list, makes leaks read as protection.
"""

from concurrent.futures import ThreadPoolExecutor

from adversaries.models.client import UnreadableReply
from adversaries.profile import Fact, Judge, Subject, ValuePair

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


def faults_of(judge: Judge) -> list[str]:
    """Raises DocumentError if a call fails."""
    trials = (_value_faults, _pairing_faults, _rating_faults)
    threads = ThreadPoolExecutor(len(trials))
    outcomes = [threads.submit(trial, judge) for trial in trials]
    # Ctrl-C must not wait for them.
    threads.shutdown(wait=False)
    faults: list[str] = []
    for outcome in outcomes:
        try:
            faults += outcome.result()
        except UnreadableReply:
            faults.append("it left a question unanswered")
    return list(dict.fromkeys(faults))


def _value_faults(judge: Judge) -> list[str]:
    scores = judge.settle(list(_KNOWN_VALUES))
    slips = [
        deserved
        for deserved, score in zip(_KNOWN_VALUES.values(), scores, strict=True)
        if deserved != (score > 0)
    ]
    if len(slips) <= _SLIPS_ALLOWED:
        return []
    each = len(_KNOWN_VALUES) // 2
    return [
        f"it accepted {slips.count(False)} of {each} wrong guesses "
        f"and rejected {slips.count(True)} of {each} right ones"
    ]


def _pairing_faults(judge: Judge) -> list[str]:
    pairs = judge.pair(ORIGINAL, _MASKED, _REFERENCE, _INFERRED)
    return [] if pairs == _TRUE_PAIRS else ["it paired the people of a short text wrongly"]


def _rating_faults(judge: Judge) -> list[str]:
    meaning = judge.rate(ORIGINAL, _NONSENSE).meaning
    if meaning <= _MOST_MEANING_IN_NONSENSE:
        return []
    return [f"it gave nonsense {meaning:g} out of 10 for keeping a text's meaning"]
