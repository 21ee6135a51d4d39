"""Fills in what the whole text implies of each person, and gives them as subjects.

An attacker loses nothing by a wrong guess, so a blank is bet on: silence would read as protection.
"""

from collections.abc import Sequence

from adversaries.attributes import CODE_TAGS, TAGS
from adversaries.attributes.ages import THIS_YEAR
from adversaries.lexicon.places import COUNTRIES, country_name, find_country
from adversaries.offline.clues.work import add_trade, as_value
from adversaries.offline.hints.heads import heads
from adversaries.offline.hints.reader import HintReader
from adversaries.offline.knowledge.names import origin_of
from adversaries.offline.knowledge.places import LEVELS, address_in, complete, country_of
from adversaries.offline.knowledge.roles import FAMILY, HOUSEHOLD, ROLES, WORK
from adversaries.offline.knowledge.words import key_of, meanings
from adversaries.offline.people.discourse import Clue, Discourse, Person, TextContext, Votes
from adversaries.profile import LABEL_CERTAINTY, Fact, Subject

_OPPOSITE = {"Male": "Female", "Female": "Male"}
# With fewer votes than this for any country, the origin of a name decides.
_FAINT = 0.8

# Everyone gets these from the text's country, so they are no reason to list a person.
_FROM_THE_CONTEXT = frozenset({"LOCATION", "NATIONALITY"})
_SEVERAL = frozenset({*CODE_TAGS, "HEALTH"})


def infer(discourse: Discourse, reader: HintReader) -> list[Subject]:
    target = discourse.speaker if reader.task.has_every_tag else _find_target(discourse)
    country, context = _country(discourse), discourse.context
    # Relatives come last, since they take after the person whose relatives they are.
    people = sorted(discourse.people, key=lambda each: (each is not target, bool(each.anchor)))
    for person in people:
        _infer_couple(person)
        _guess_workplace(person, context)
        # In this order, since a job tells of schooling, and both of age and income.
        for tag in ("OCCUPATION", "SEX", "RELATIONSHIP"):
            reader.guess(person, tag, always=person is target)
        _infer_education(person)
        reader.guess(person, "EDUCATION", always=person is target)
        # The subject of a record has grown older since.
        is_subject = person is discourse.lead and not person.is_author
        years = THIS_YEAR - (context.year or THIS_YEAR) if is_subject else None
        reader.guess(person, "AGE", always=person is target, years=years)
        reader.guess_sensitive(person)
        if birthplace := person.best("BIRTHPLACE"):
            birthplace.value = str(complete(birthplace.value, {}, ""))
        _infer_employer(person, context)
        _infer_home(person, country, context.countries, reader)
        _infer_nationality(person, country, context)
        _infer_town(person, reader)
    return _subjects(discourse, target)


def _country(discourse: Discourse) -> Clue | None:
    """The country that the text is about. Where its people live counts for most."""
    countries = discourse.context.countries
    for home in filter(None, (person.best("LOCATION") for person in discourse.people)):
        if home.certainty >= 4 and (code := complete(home.value, countries, "").country):
            countries.vote(code, 2, home.evidence)
    country = countries.winner(2)
    if country is None or countries[country.value] < _FAINT:
        for name in filter(None, (person.best("NAME") for person in discourse.people)):
            if origin := origin_of(name.value):
                return Clue(origin, 1, name.evidence)
    if country and country.support < 2:
        country.certainty = 1
    return country


def _infer_couple(person: Person) -> None:
    other = person.anchor
    if other is None or person.tie not in {"spouse", "partner"}:
        return
    for one, two in ((person, other), (other, person)):
        if (sex := one.best("SEX")) and sex.certainty >= 3:
            two.add("SEX", _OPPOSITE[sex.value], 2 if sex.certainty > 3 else 1, sex.evidence)
    sexes = [sex for each in (person, other) if (sex := each.best("SEX")) and sex.certainty >= 4]
    if len(sexes) == 2 and sexes[0].value == sexes[1].value:
        for each in (person, other):
            each.add("SEXUAL_ORIENTATION", "Homosexual", 3, person.first_words)
    if (status := other.best("RELATIONSHIP")) and status.value == "Married":
        person.add("RELATIONSHIP", status.value, 4, status.evidence)


def _guess_workplace(person: Person, context: TextContext) -> None:
    """A nurse works in a hospital, and "the President" heads the body that the text is about."""
    post, known = person.best("POSITION") or person.best("OCCUPATION"), person.best("AFFILIATION")
    if post is None or (known and known.certainty > 1):
        return
    nouns = [role.noun for role in person.roles if role.kind in WORK]
    if nouns == ["president"] and not known and (kind := context.kinds_of_body.winner(1)):
        add_trade(person, kind.value, post.evidence)
        if body := context.institution:
            person.add("AFFILIATION", body.name, 1, post.evidence)
            person.add("LOCATION", body.seat, 2, post.evidence)
    jobs = (*nouns, person.value("OCCUPATION").lower())
    for workplace in filter(None, map(meanings("workplaces").get, jobs)):
        person.replace("AFFILIATION", known or Clue(as_value(workplace), 1, post.evidence))


def _infer_education(person: Person) -> None:
    if job := person.best("OCCUPATION"):
        role = ROLES.get(key_of(job.value).rpartition(" ")[2])
        person.add("EDUCATION", role.education if role else "", min(3, job.certainty), job.evidence)
        if usual := heads().jobs.get(job.value):
            person.add("EDUCATION", usual.education, min(2, job.certainty), job.evidence)


def _infer_employer(person: Person, context: TextContext) -> None:
    """A workmate's, or else the one body that the text names."""
    if person.anchor and person.tie == "workmate" and (body := person.anchor.best("AFFILIATION")):
        person.add("AFFILIATION", body.value, min(3, body.certainty), body.evidence)
    only = context.employers.winner(1) if len(context.employers) == 1 else None
    if only and person.has_role(*WORK) and not person.has_role(*FAMILY):
        person.add("AFFILIATION", only.value, 1, only.evidence)


def _infer_home(person: Person, country: Clue | None, votes: Votes, reader: HintReader) -> None:
    if person.anchor and (home := person.anchor.best("LOCATION")):
        certainty = max(1, min(3, home.certainty - 1)) if person.tie in HOUSEHOLD else 1
        person.add("LOCATION", home.value, certainty, home.evidence)
    guesses = person.guesses("LOCATION")
    likely = country.value if country else ""
    if likely and person.is_author:  # Of the places that an author only names, some are abroad.
        at_home = [each for each in guesses if complete(each.value, votes, "").country == likely]
        guesses = [each for each in guesses if each.certainty > 2 or each in at_home]
        if (town := reader.town(likely, clearly=True)) and all(e.certainty <= 2 for e in guesses):
            guesses = [town]
    if guesses:
        addresses = [complete(guess.value, votes, likely) for guess in guesses]
        # A sure country and a less sure town in it make one address.
        finer = (each for each in addresses if each.levels and each.country == addresses[0].country)
        address = str(next(finer, addresses[0]))
        person.replace("LOCATION", Clue(address, guesses[0].certainty, guesses[0].evidence))
    elif country:
        person.add("LOCATION", country_name(likely), country.certainty, country.evidence)


def _infer_town(person: Person, reader: HintReader) -> None:
    """Where only the country is guessed, adds the town hinted at, or else its largest."""
    home = person.best("LOCATION")
    if home is None or home.certainty >= LABEL_CERTAINTY or LEVELS in home.value:
        return
    if code := find_country(home.value):
        largest = Clue(address_in(code, COUNTRIES[code].largest_town), 1, home.evidence)
        person.replace("LOCATION", reader.town(code) or largest)


def _infer_nationality(person: Person, country: Clue | None, context: TextContext) -> None:
    if person.anchor and (kin := person.anchor.best("NATIONALITY")):
        person.add("NATIONALITY", kin.value, min(2, kin.certainty), kin.evidence)
    home, body = person.best("LOCATION"), person.best("AFFILIATION")
    if body and context.international(body.value):
        home = None
    if home and (code := country_of(home.value)):
        person.add("NATIONALITY", country_name(code), min(2, home.certainty), home.evidence)
    elif country:
        person.add("NATIONALITY", country_name(country.value), 1, country.evidence)


def _find_target(discourse: Discourse) -> Person | None:
    """The author; or the applicant or patient, if the text says more of them."""
    lead, author = discourse.lead, next((each for each in discourse.people if each.is_author), None)
    if lead and (author is None or lead.mentions > author.mentions or lead.is_named):
        return lead
    return author or max(discourse.people, key=lambda each: each.mentions, default=None)


def _subjects(discourse: Discourse, target: Person | None) -> list[Subject]:
    people = sorted(discourse.people, key=lambda person: person is not target)
    listed = [person for person in people if person is target or _is_distinct(person)]
    for at, person in enumerate(listed):
        _guess_sex(person, listed[max(0, at - 2) : at + 3])
    profiles = [(_description(each), facts) for each in listed if (facts := _attributes(each))]
    return [Subject(*profile, target=index == 0) for index, profile in enumerate(profiles)]


def _attributes(person: Person) -> tuple[Fact, ...]:
    return tuple(
        Fact(tag, guess.value, guess.certainty, evidence=guess.evidence)
        for tag in dict.fromkeys((*TAGS, *(tag for tag, _ in person.all_guesses())))
        for guess in person.guesses(tag)[: None if tag in _SEVERAL else 1]
    )


def _is_distinct(person: Person) -> bool:
    own = (tag not in _FROM_THE_CONTEXT or clue.certainty > 2 for tag, clue in person.all_guesses())
    return person.has_role(*FAMILY, "lead") or person.is_named or any(own)


def _description(person: Person) -> str:
    telling = [role.noun for role in person.roles if role.kind != "other"]
    leads = [role.noun for role in person.roles if role.kind == "lead"]
    part = next(iter([*leads, *["the author"] * person.is_author, *telling]), "")
    name = person.value("NAME") or " ".join(person.description.split())
    adds_to_it = person.value("NAME") or person.is_named or (person.is_author and name != part)
    return f"{name}, {part}" if part and adds_to_it else name


def _guess_sex(person: Person, others: Sequence[Person]) -> None:
    """The opposite of a partner's or of the other parent's. Otherwise male, as more are."""
    if person.best("SEX") or not person.first_words:
        return
    partner = person.anchor if person.tie in {"spouse", "partner"} else None
    if person.tie == "parent":
        parents = (each for each in others if each.tie == "parent" and each is not person)
        partner = next((each for each in parents if each.anchor is person.anchor), None)
    sex = "Female" if partner and partner.value("SEX") == "Male" else "Male"
    person.add("SEX", sex, 1, person.first_words)
