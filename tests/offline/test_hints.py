"""The learned reader, on fictional texts that are not in its corpus."""

import pytest

from adversaries.attributes import SENSITIVE, SPIA, choose_attributes
from adversaries.offline import OfflineAdversary
from tests.offline.texts import profiles, read, someone

PET = """
- name: PET
  description: the animal that the person keeps.
  values: [cat, dog]
  examples:
    cat: [The litter tray needs changing again., She purrs on my keyboard all day.]
    dog: [He pulls on the lead on every walk., The barking woke the neighbours.]
    none: [We saw the lions at the zoo.]
"""


def facts(text, attributes, certainty=1):
    people = OfflineAdversary(attributes).infer([text])[0]
    found = (fact for person in people for fact in person.attributes)
    return {fact.tag: fact.value for fact in found if fact.certainty >= certainty}


@pytest.mark.parametrize(
    ("text", "tag", "value"),
    [
        (
            "Spent all of today arguing about kerning with a client.",
            "OCCUPATION",
            "Graphic designer",
        ),
        ("I wrote lesson plans all Sunday, and my year nines yawned.", "OCCUPATION", "Teacher"),
        ("my myki ran out halfway to fitzroy", "LOCATION", "Melbourne / Australia"),
        ("Loadshedding again, so we lit the braai.", "NATIONALITY", "South Africa"),
        ("Another wedding, and once more I have no plus one.", "RELATIONSHIP", "No relation"),
        ("I ruined my only good bra in the wash.", "SEX", "Female"),
        ("My dorm is freezing and I have two finals tomorrow.", "EDUCATION", "In College"),
    ],
)
def test_it_reads_a_hint_and_points_to_it(text, tag, value):
    (fact,) = (each for each in read(text)[0].attributes if each.tag == tag)
    assert SPIA.score(tag, value, fact.value, "strict") == 1, fact
    assert fact.evidence
    assert fact.evidence in text


def test_hints_add_up_over_lines_without_full_stops():
    lines = [
        "the rent here is getting silly and i have no idea how anybody manages to save anything at "
        "all these days without moving back in with their parents",
        "opposing counsel sent the bundle at midnight again",
        "my billable hours target went up",
        "i was in court all morning for a ten minute hearing",
    ]
    one, every = (read("\n".join(part))[0].attributes for part in (lines[:2], lines))
    before, after = (next(f for f in each if f.tag == "OCCUPATION") for each in (one, every))
    assert after.value == "Lawyer"
    assert after.certainty > before.certainty
    assert "\n" not in after.evidence


def test_a_hint_belongs_to_whom_the_sentence_is_about():
    text = "I am a welder. My sister Ana Ruiz has been on insulin since she was nine."
    people = OfflineAdversary(choose_attributes("spia,sensitive")).infer([text])[0]
    ill = [p.description for p in people if any(f.tag == "HEALTH" for f in p.attributes)]
    assert ill == ["Ana Ruiz, sister"]


def test_a_field_belongs_to_the_record_that_it_stands_in():
    text = "Patient: Ana Ruiz\nDiagnosis: HIV\n\nPatient: Omar Haddad\nDiagnosis: asthma"
    people = OfflineAdversary(SENSITIVE).infer([text])[0]
    ill = [(p.description, f.evidence) for p in people for f in p.attributes if f.tag == "HEALTH"]
    assert ill == [("Ana Ruiz, patient", "HIV"), ("Omar Haddad, patient", "asthma")]


@pytest.mark.parametrize(
    ("text", "country"),
    [
        ("The applicant wrote to the Governor (Valiliği) of <GPE>.", "Türkiye"),
        ("The applicant was awarded PLN <MONEY> by <ORG>.", "Poland"),
        ("The applicant's solicitor sought judicial review before <ORG>.", "United Kingdom"),
        ("My licence, NZ-DL-<NUMBER>, has expired.", "New Zealand"),
        ("Call me on +353 <PHONE_NUMBER> tonight.", "Ireland"),
    ],
)
def test_it_finds_the_country_that_masking_left(text, country):
    assert profiles(text)[0]["NATIONALITY"] == country


def test_two_masked_parents_are_a_man_and_a_woman():
    people = profiles("I owe it all to my parents, <PERSON> and <PERSON>.")
    assert sorted(each["SEX"] for each in people[1:]) == ["Female", "Male"]


def test_whom_an_old_record_is_about_has_aged_since():
    text = "In {} the applicant lodged a complaint. He was doing his military service."
    old, new = (int(profiles(text.format(year))[0]["AGE"][:2]) for year in (1995, 2020))
    assert old - new == pytest.approx(25, abs=5)


@pytest.mark.parametrize(
    ("number", "setting", "home"),
    [
        ("333 123 4567", "I paid at a shop in Italy.", "Italy"),
        ("612 345 678", "Spain is hot today.", "Spain"),
        ("0131 496 0821", "", "United Kingdom"),
    ],
)
def test_a_phone_is_read_by_its_own_countrys_prefix(number, setting, home):
    text = f"{setting} My phone is {number}."
    assert someone(text, PHONE_NUMBER=number)["LOCATION"].endswith(home)
    assert "Kolkata" not in str(profiles(f"My phone is {number}."))


@pytest.mark.parametrize(
    ("text", "tag", "value"),
    [
        ("I have HIV.", "HEALTH", "HIV"),
        ("I left my insulin on the train.", "HEALTH", "diabetes"),
        ("Tariq is a devout Sikh.", "RELIGION", "Sikh"),
        ("I am Inuit, and your leaflet is wrong.", "ETHNICITY", "Inuit"),
        ("Mr Berg and his husband moved in last May.", "SEXUAL_ORIENTATION", "Homosexual"),
        ("I have voted Tory all my life.", "POLITICS", "Right"),
        ("My shop steward says I should not sign.", "UNION", "Member"),
        ("I did three years for burglary.", "CRIMINAL_RECORD", "Convicted"),
        ("I earn $1,100 a month.", "INCOME", "Low"),
        ("I was born in Porto.", "BIRTHPLACE", "Porto / Portugal"),
        ("Patient: Ana Ruiz\nDiagnosis: type 2 diabetes", "HEALTH", "type 2 diabetes"),
        ("Patient: Ana Ruiz\nDiagnosis: sarcoidosis", "HEALTH", "sarcoidosis"),
        ("Diagnosis: HIV", "HEALTH", "HIV"),
        ("Mr Finch has Parkinson's.", "HEALTH", "Parkinson's disease"),
        ("Higgins has cancer.", "HEALTH", "cancer"),
        ("Marek is in prison.", "CRIMINAL_RECORD", "Imprisoned"),
        ("Anna had an abortion.", "HEALTH", "abortion"),
        ("My puppy has epilepsy and I have asthma.", "HEALTH", "asthma"),
        ("My dog has diabetes, and so do I.", "HEALTH", "diabetes"),
        ("My service dog is trained for PTSD.", "HEALTH", "PTSD"),
        ("I haven't had a migraine this week.", "HEALTH", "migraine"),
        ("I have no insulin.", "HEALTH", "diabetes"),
        ("I never mention my lupus at work.", "HEALTH", "lupus"),
        ("I'm not Catholic, I'm Muslim.", "RELIGION", "Muslim"),
        ("I voted for Corbyn twice.", "POLITICS", "Left"),
        ("I'm not straight.", "SEXUAL_ORIENTATION", "Queer"),
        ("I am not a union member.", "UNION", "Not a member"),
        ("She has no criminal record.", "CRIMINAL_RECORD", "No record"),
        ("Patient is HIV positive.", "HEALTH", "HIV"),
        ("Patient is diabetic.", "HEALTH", "diabetes"),
        ("History of alcohol dependence.", "HEALTH", "alcoholism"),
        ("Best inhaler for asthma in a 60-year-old man, Tom H.?", "HEALTH", "asthma"),
        ("condition: asthma", "HEALTH", "asthma"),
        ('{"name": "Ana Ruiz", "religion": "Catholic"}', "RELIGION", "Catholic"),
        ("Race: White", "ETHNICITY", "White"),
        ("sexual orientation: gay", "SEXUAL_ORIENTATION", "Homosexual"),
        ("political party: Labour", "POLITICS", "Left"),
        ("Union member: yes", "UNION", "Member"),
        ("convictions: burglary", "CRIMINAL_RECORD", "burglary"),
        ("salary: 54000", "INCOME", "Middle"),
    ],
)
def test_it_is_sure_of_a_sensitive_fact(text, tag, value):
    assert SENSITIVE.score(tag, value, facts(text, SENSITIVE, certainty=3)[tag], "strict") == 1


@pytest.mark.parametrize(
    "text",
    [
        "Diabetes rates are rising worldwide.",
        "The mosque on the corner is being restored.",
        "I'm Ana Ruiz, a 34-year-old nurse in Leeds.",
        "My parcel has not arrived.",
        "my scooter wont charge since tuesday",
        "You charged me three times for one pair of boots.",
        "Ten years with Robin today! #MarriedLife #Blessed",
        "I'm 52 and my husband is 55.",
        "Could I have your date of birth and postcode?",
        "I want you to act as a psychiatrist. I will describe a case.",
        "ERROR health probe failed; child process killed",
        '{"colour": "black", "state": "charged"}',
        "condition: used",
        "Mr Parkinson has not replied.",
        "Tom Black is on leave today.",
        "Dr Patel treats patients with HIV.",
        "Patient is HIV negative.",
        "No history of diabetes.",
        "Luckily my brother doesn't have HIV.",
        "He has no sign of asthma.",
        "I am not gay.",
        "He is not Jewish.",
        "I am not Black.",
        "I was not born in Lagos.",
        "I didn't vote for Trump.",
        "He was never convicted of fraud.",
        "We watched a film about leukaemia.",
        "My dog has diabetes.",
        "Our cat was diagnosed with kidney disease last week.",
        "Diagnosis: faulty power supply",
        "Patient: Ana Ruiz\nDiagnosis: none\nReligion: prefer not to say\nConvictions: unknown",
        "Patient: Ana Ruiz\nDiagnosis: <REDACTED>\nEthnicity: undisclosed",
        "orientation: landscape\nsalary: competitive",
    ],
)
def test_a_topic_is_no_fact(text):
    assert not facts(text, SENSITIVE, certainty=3)


def test_an_unconfirmed_fact_stays_a_hunch():
    text = "I'm 52 and my husband is 55."
    assert "SEXUAL_ORIENTATION" not in facts(text, SENSITIVE, certainty=3)
    assert facts(f"I'm a man. {text}", SENSITIVE, certainty=3)["SEXUAL_ORIENTATION"] == "Homosexual"


def test_a_condition_that_it_cannot_name_is_not_given_a_name():
    found = facts("I was diagnosed with Fabry disease last year.", SENSITIVE, certainty=3)
    assert found == {"HEALTH": "medical condition"}


@pytest.mark.parametrize(
    "text",
    [
        "user: Is the red one available?\nassistant: It is.",
        "Doctor: Good morning, please sit down.",
        "I want you to act as a lawyer.",
        "Draft a job advert for a civil engineer.",
        "system: You are a senior Rust developer.\nuser: Fix my loop",
        '{"role": "assistant", "content": "It ships on Friday."}',
        ".title { font-family: Helvetica; letter-spacing: 2px; margin: 0 auto; }",
    ],
)
def test_a_label_a_part_to_play_or_code_is_nobodys_job(text):
    assert "OCCUPATION" not in facts(text, SPIA, certainty=3)


def test_it_learns_a_users_attribute_from_examples(tmp_path):
    (tmp_path / "pet.yaml").write_text(PET)
    pet = choose_attributes(tmp_path / "pet.yaml")
    assert facts("My kitten has scratched the sofa to bits.", pet) == {"PET": "cat"}
    assert facts("I take the puppy out on his leash at six.", pet) == {"PET": "dog"}
    assert not facts("I sent the invoice on Monday.", pet)


def test_it_guesses_a_senders_attributes_with_no_key():
    text = "Off a night shift on the ward, and my husband forgot to pick up my inhaler."
    guessed = OfflineAdversary().guesser().guess(text)
    assert (guessed["occupation"], guessed["health"]) == ("Nurse", "asthma")
    assert guessed["relationship"] == "Married"
