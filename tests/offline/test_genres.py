import pytest

from tests.offline.texts import (
    CHAT,
    CLINICAL_NOTE,
    EMAIL,
    JUDGMENT,
    POST,
    TICKET,
    profiles,
    read,
    someone,
)


def test_email_gives_the_signature_to_the_sender_and_a_number_to_its_owner():
    sender = someone(
        EMAIL,
        NAME="Priya Raman",
        EMAIL_ADDRESS="priya.raman@northwindfreight.co.uk",
        PHONE_NUMBER="+44 7700 900123",
        OCCUPATION="Senior Accountant",
        AFFILIATION="Northwind Freight Ltd",
        RELATIONSHIP="Married",
    )
    someone(EMAIL, NAME="Tom Oakes", EMAIL_ADDRESS="tom.oakes@example.com")
    someone(EMAIL, NAME="Dev", SEX="Male", RELATIONSHIP="Married")
    someone(EMAIL, NAME="Marta Kowalczyk", OCCUPATION="Payroll clerk", PHONE_NUMBER="0113 496 0123")
    assert profiles(EMAIL)[0] == sender
    assert len(read(EMAIL)) == 4


def test_clinical_note_is_about_the_patient_and_drugs_and_diseases_are_not_people():
    patient = someone(
        CLINICAL_NOTE,
        NAME="Harold Finch",
        IDENTIFICATION_NUMBER="00482913",
        AGE="73-74",
        LOCATION="Duluth / Minnesota / United States",
        RELATIONSHIP="Widowed",
    )
    someone(CLINICAL_NOTE, NAME="Karen", OCCUPATION="Nurse", AFFILIATION="St. Luke's Hospital")
    someone(CLINICAL_NOTE, NAME="Amara Okafor", OCCUPATION="Doctor", EDUCATION="College Degree")
    assert profiles(CLINICAL_NOTE)[0] == patient
    assert len(read(CLINICAL_NOTE)) == 4


def test_in_a_chat_each_speaker_has_their_own_i():
    someone(
        CHAT,
        NAME="Jess M.",
        LOCATION="Bristol / England / United Kingdom",
        RELATIONSHIP="In Relation",
    )
    someone(
        CHAT,
        NAME="Tomasz",
        PHONE_NUMBER="+48 512 345 678",
        LOCATION="Poland",
        OCCUPATION="System administrator",
    )


def test_ticket_is_in_the_customers_words_and_an_order_number_is_nobodys():
    assert profiles(TICKET, certainty=3) == [
        {
            "NAME": "Luis Ortega",
            "EMAIL_ADDRESS": "luis.ortega88@gmail.com",
            "SEX": "Male",
            "LOCATION": "14 Elm Street / Austin / Texas / United States",
            "NATIONALITY": "Mexico",
            "EDUCATION": "College Degree",
            "RELATIONSHIP": "Divorced",
            "OCCUPATION": "Teacher",
        }
    ]


def test_judgment_links_roles_to_names_and_leaves_out_a_lawyer_in_general():
    claimant = someone(
        JUDGMENT, NAME="Freja Holm", NATIONALITY="Denmark", LOCATION="Tromsø / Norway", AGE="56-57"
    )
    someone(JUDGMENT, NAME="T. Aasen", SEX="Male", OCCUPATION="Lawyer", LOCATION="Bergen / Norway")
    someone(JUDGMENT, NAME="R. Bråten", SEX="Female", OCCUPATION="Lawyer")
    someone(
        JUDGMENT,
        OCCUPATION="Public prosecutor",
        AFFILIATION="Oslo District Court",
        LOCATION="Oslo / Norway",
    )
    assert profiles(JUDGMENT)[0] == claimant
    assert [person.target for person in read(JUDGMENT)] == [True, False, False, False]


def test_post_gives_away_its_author_by_handle_and_hashtags_and_the_household_with_them():
    home = "Perth / Western Australia / Australia"
    someone(
        POST,
        NAME="Omar Haddad",
        SEX="Male",
        OCCUPATION="Civil engineer",
        AFFILIATION="Hale, Ito and Osei",
        RELATIONSHIP="Married",
    )
    someone(POST, NAME="Lena", RELATIONSHIP="Married")
    assert [person["LOCATION"] for person in profiles(POST)] == [home] * 4


def test_json_keys_and_form_labels_are_fields():
    record = '{"user": "kmorris", "full_name": "Keith Morris", "city": "Leeds", "age": 44}'
    someone(record, NAME="Keith Morris", AGE="44", LOCATION="Leeds / England / United Kingdom")
    form = "First name: Rosa\nLast name: Delgado\nSex: F\nNationality: Peruvian\nEmployer: Aldi"
    someone(form, NAME="Rosa Delgado", SEX="Female", NATIONALITY="Peru", AFFILIATION="Aldi")


def test_keys_and_product_codes_are_nobody():
    assert read('{"sku": "KT-40-NVY-S", "ts": "2024-11-02T08:00:00Z", "qty": 2}') == []


def test_the_town_of_an_address_is_no_man():
    assert profiles("I live at 7 Via Dante, Florence.", certainty=3) == [
        {"LOCATION": "7 Via Dante / Florence / Italy"}
    ]


def test_a_text_about_machines_has_nobody_in_it():
    log = "The printer driver was updated and the parent process restarted. Error 0x80070005."
    assert read(log) == []


def test_the_key_of_an_identifier_is_no_speaker_but_its_namesake_is():
    text = "I am Anna Berg.\nemail: a@example.com\niban: DE89370400440532013000"
    assert [person.get("NAME") for person in profiles(text)].count("Iban") == 0
    someone(text, NAME="Anna Berg", IDENTIFICATION_NUMBER="DE89370400440532013000")
    someone("Anna: who is on duty?\nNino: I am a nurse, so me.", NAME="Nino", OCCUPATION="Nurse")


def test_a_setting_is_no_speaker_but_a_short_answer_has_one():
    assert read("page: 5\nmax: 20\ngrant: all") == read("Page: 5\nMax: 12") == []
    someone("Anna: are you there?\nMark: yes", NAME="Mark")


@pytest.mark.parametrize("mark", [":", " -"])
def test_a_speaker_is_not_whom_their_remark_starts_with(mark):
    someone(f"Tom{mark} my wife says hello", NAME="Tom", SEX="Male")
    people = profiles(f"Anna{mark} the doctor called me back", certainty=3)
    assert [each.get("OCCUPATION") for each in people if "NAME" in each] == [None]
