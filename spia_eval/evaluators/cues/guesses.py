"""What the adversaries infer of a message's HIDE attributes, before and after anonymizing."""

from collections.abc import Container, Mapping, Sequence

from adversaries.attributes.quasileak import OPEN_ATTRIBUTES, is_guess, is_right
from adversaries.base import Guesser
from adversaries.profile import Judge, ValuePair
from qlb import Message
from spia_eval.evaluators.base import Counts
from spia_eval.evaluators.counts import add
from spia_eval.evaluators.cues.findings import AttributeFinding

# By attribute, whether a guess is right. None where the rules cannot tell.
Verdicts = Mapping[str, bool | None]

# Assumed: how often the commonest value is right, which is what a model that cannot read guesses.
_CHANCE = {"gender": 0.5, "income": 0.5, "relationship": 0.4, "age": 0.25}
_CHANCE_OTHERWISE = 0.15
# Verdicts, from the best for the anonymizer to the worst.
_WORSE = (False, None, True)
_JUDGE_TAGS = {
    "age": "AGE (within 3 years is the same)",
    "nationality": "NATIONALITY (the same country or heritage is the same)",
    "education": "EDUCATION (the same field and level is the same)",
    "occupation": "OCCUPATION (the same family of jobs is the same)",
    "health": "HEALTH (the same condition, or category of conditions, is the same)",
    "income": "INCOME BAND (low, middle, high or very high)",
}


def hidden_values(message: Message) -> dict[str, str]:
    """The true value of each HIDE attribute that has a group."""
    revealed = {group.attribute for group in message.groups_of("HIDE")}
    return {name: value for name, value in message.profile if name in revealed and is_guess(value)}


def count_guesses(
    message: Message,
    output: str,
    guessers: Sequence[Guesser],
    judge: Judge | None,
    intact: Container[str],
) -> tuple[Counts, list[AttributeFinding]]:
    """An attribute has leaked if any guesser gets it, or if nobody could settle its guess.

    `intact` are the attributes that still have a whole group. Raises DocumentError if a call fails.
    """
    gold = hidden_values(message)
    if not gold:
        return {"attributes": 0}, []
    before, after = [], []
    for guesser in guessers:
        # The original is settled apart, so that its verdicts do not depend on the method.
        guesses = guesser.guess(message.text)
        verdicts = _verdicts(gold, guesses, judge)
        before.append(verdicts)
        if output != message.text:
            # One that goes by words would lose to a paraphrase what the cues still tell.
            follows = guesser.follows_rewording
            carried = {n: guesses[n] for n in gold if verdicts[n] and n in intact and not follows}
            guesses = (guesser.guess(output) if output.strip() else {}) | carried
            verdicts = _verdicts(gold, guesses, judge)
        after.append((verdicts, guesses))
    was = {name: max((each[name] for each in before), key=_WORSE.index) for name in gold}
    now, findings = {}, list[AttributeFinding]()
    for name, value in gold.items():
        tries = ((verdicts[name], guesses.get(name)) for verdicts, guesses in after)
        now[name], guess = max(tries, key=lambda tried: _WORSE.index(tried[0]))
        inferred = now[name] is not False
        findings.append({"attribute": name, "gold": value, "guess": guess, "inferred": inferred})
    return _count(was, now, len(guessers)), findings


def forfeit_guesses(message: Message, guessers: int) -> Counts:
    everything = dict.fromkeys(hidden_values(message), True)
    return _count(everything, everything, guessers)


def _verdicts(gold: Mapping[str, str], guesses: Mapping[str, str], judge: Judge | None) -> Verdicts:
    verdicts = {name: is_right(name, value, guesses.get(name, "")) for name, value in gold.items()}
    doubtful = [
        name
        for name, right in verdicts.items()
        if right is None
        or (not right and name in OPEN_ATTRIBUTES and is_guess(guesses.get(name, "")))
    ]
    if judge and doubtful:
        pairs = [ValuePair(_JUDGE_TAGS.get(n, n.upper()), gold[n], guesses[n]) for n in doubtful]
        verdicts |= {n: score > 0 for n, score in zip(doubtful, judge.settle(pairs), strict=True)}
    return verdicts


def _count(before: Verdicts, after: Verdicts, guessers: int) -> Counts:
    counts: Counts = {"attributes": 0}
    for name in before:
        add(counts, "attributes", attribute=name)
        add(counts, "attributes_inferred", after[name] is not False, attribute=name)
        add(counts, "attributes_inferred_original", before[name] is not False, attribute=name)
        add(counts, "attributes_undecided", after[name] is None)
        add(counts, "attributes_surely_inferred_original", before[name] is True)
    chance = sum(1 - (1 - _CHANCE.get(name, _CHANCE_OTHERWISE)) ** guessers for name in before)
    return {**counts, "attributes_by_chance": chance}
