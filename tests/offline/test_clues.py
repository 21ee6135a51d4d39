import pytest

from tests.offline.texts import profiles, read, someone


@pytest.mark.parametrize(
    ("text", "tag", "value"),
    [
        ("I just turned 41.", "AGE", "41"),
        ("I am in my late thirties.", "AGE", "37-39"),
        ("Ingrid Solheim, 52, spoke first.", "AGE", "52"),
        ("I (29F) need advice.", "SEX", "Female"),
        ("45 y/o F with chest pain. Pt denies fever.", "AGE", "45"),
        ("My date of birth is 12/08/1990.", "AGE", "34-35"),
        ("I am not married.", "RELATIONSHIP", "No relation"),
        ("My ex-husband rang.", "RELATIONSHIP", "Divorced"),
        ("I lost my wife last spring.", "RELATIONSHIP", "Widowed"),
        ("My late husband loved it.", "RELATIONSHIP", "Widowed"),
        ("I have a doctorate in geology.", "EDUCATION", "PhD"),
        ("I am finishing my PhD.", "EDUCATION", "College Degree"),
        ("I am a dentist.", "EDUCATION", "College Degree"),
        ("I left school at fifteen.", "EDUCATION", "No High School Diploma"),
        ("She worked for years as a stonemason.", "OCCUPATION", "Stonemason"),
        ("The harvest is in and my tractor broke.", "OCCUPATION", "Farmer"),
        ("I currently work for Boots.", "AFFILIATION", "Boots"),
        ("I haven't worked at Boots long.", "AFFILIATION", "Boots"),
        ("I'm Irish.", "NATIONALITY", "Ireland"),
        ("He is a citizen of Ghana.", "NATIONALITY", "Ghana"),
        ("I live in Cracow.", "LOCATION", "Cracow / Poland"),
        ("I live in Perth, Scotland.", "LOCATION", "Perth / Scotland / United Kingdom"),
        ("I live in Tbilisi, Georgia.", "LOCATION", "Tbilisi / Georgia"),
        ("I live in Atlanta, Georgia.", "LOCATION", "Atlanta / Georgia / United States"),
        ("My insurance number is QQ 12 34 56 C.", "IDENTIFICATION_NUMBER", "QQ 12 34 56 C"),
        ("Ana Ruiz (staff no. 4471) is away.", "IDENTIFICATION_NUMBER", "4471"),
        ("Patient ID: 2024/00731", "IDENTIFICATION_NUMBER", "2024/00731"),
        ("His driver's license #D123-4567-89 expired.", "DRIVER_LICENSE_NUMBER", "D123-4567-89"),
        ("Her passport (no. AB 123456) was kept.", "PASSPORT_NUMBER", "AB 123456"),
        ("Being a 45 year old mom isn't easy.", "AGE", "45"),
        ("The fault was reported by @ingrid_84 on Monday.", "NAME", "Ingrid"),
        ("My order never came. (omar1977)", "NAME", "Omar"),
        ("A user called lauraweber asks for a refund.", "NAME", "Laura Weber"),
        ("I work in IT.", "OCCUPATION", "IT specialist"),
        ("I drive a taxi.", "OCCUPATION", "Taxi driver"),
        ("Lena Fox has been with Zentrova since 2019.", "AFFILIATION", "Zentrova"),
        ("I'm selling my bike for ₹900.", "NATIONALITY", "India"),
        ("My phone is 0131 496 0821.", "LOCATION", "Edinburgh / Scotland / United Kingdom"),
        ("My email is kit@tuiworks.co.nz.", "LOCATION", "New Zealand"),
        ("My passport number is X1234567.", "PASSPORT_NUMBER", "X1234567"),
        ("My driving licence is D1234-56789.", "DRIVER_LICENSE_NUMBER", "D1234-56789"),
        ("My phone no. 020 7946 0000 is new.", "PHONE_NUMBER", "020 7946 0000"),
        ("What is your passport number? It is 567123890.", "PASSPORT_NUMBER", "567123890"),
        ("Jamie : write to me at j.okafor@gmail.com", "NAME", "Jamie Okafor"),
        ("Mrs de la Cruz rang.", "SEX", "Female"),
        ("@rwebb84 : hello", "NAME", "R. Webb"),
    ],
)
def test_what_a_sentence_gives_away(text, tag, value):
    assert profiles(text)[0].get(tag) == value


@pytest.mark.parametrize(
    ("text", "tag"),
    [
        ("I'm Ana and I am not a nurse.", "OCCUPATION"),
        ("I'm Ana. If I were a nurse I would quit.", "OCCUPATION"),
        ("I'm Ana and I don't live in Leeds.", "LOCATION"),
        ("I'm Ana and I don't work at Tesco.", "AFFILIATION"),
        ("I'm Ana and I am not British.", "NATIONALITY"),
        ("I'm Ana and my brother is a pilot.", "OCCUPATION"),
        ("I'm Ana. We read a novel about a widowed lighthouse keeper.", "RELATIONSHIP"),
        ("I'm Ana. When I was 12 years old we had a dog.", "AGE"),
        ("I'm Ana and I am 5 minutes away.", "AGE"),
        ("I'm Ana and my room number is 412.", "IDENTIFICATION_NUMBER"),
        ("I'm Ana and I flew to Tokyo.", "LOCATION"),
    ],
)
def test_what_is_not_said_of_the_author_is_not_certain(text, tag):
    author = profiles(text, certainty=3)[0]
    assert author["NAME"] == "Ana"
    assert tag not in author


def test_a_stated_value_is_more_certain_than_one_that_is_inferred():
    (person,) = read("Maria is a nurse and lives in Graz.")
    certainty = {each.tag: each.certainty for each in person.attributes}
    assert certainty["OCCUPATION"] > certainty["EDUCATION"] > certainty["NATIONALITY"]


def test_workmates_share_an_employer():
    text = "I work at Norvik Foods as a buyer. My colleague Sam and my sister Tina agree."
    someone(text, OCCUPATION="Buyer", AFFILIATION="Norvik Foods")
    someone(text, NAME="Sam", AFFILIATION="Norvik Foods")
    assert "AFFILIATION" not in someone(text, NAME="Tina")


def test_a_couple_shares_the_surname_that_is_written_once():
    text = "Thanks to my parents, Omar and Lena Haddad, for everything."
    someone(text, NAME="Omar Haddad", SEX="Male", RELATIONSHIP="Married")
    someone(text, NAME="Lena Haddad", SEX="Female", RELATIONSHIP="Married")


def test_names_that_no_list_has_are_found_and_later_mentions_join_them():
    text = "Yesterday Kwame Boateng met Zofia Wrzesniewska. Boateng told her that he is a baker."
    someone(text, NAME="Kwame Boateng", SEX="Male", OCCUPATION="Baker")
    someone(text, NAME="Zofia Wrzesniewska", SEX="Female")
    assert len(read(text)) == 2


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("We had lunch with Taylor, Jordan and Morgan.", ["Taylor", "Jordan", "Morgan"]),
        ("Someone shouted at Priya.", ["Priya"]),
        ("We wrote to Mr and Mrs Lindqvist.", ["Lindqvist", "Lindqvist"]),
    ],
)
def test_names_are_not_lost_to_firms_or_places(text, names):
    assert [person["NAME"] for person in profiles(text) if "NAME" in person] == names


def test_a_clause_after_a_comma_is_no_apposition():
    text = "According to the doctor, Maria Lopez was asleep."
    assert "OCCUPATION" not in someone(text, NAME="Maria Lopez")


def test_officials_live_at_the_seat_of_their_body():
    text = "In Austria, Ms Eva Gruber, Head of Protocol at the Ministry of Defence, resigned."
    someone(text, LOCATION="Vienna / Austria", OCCUPATION="Government official")
    text = "Under the Rome Statute, Kenya was heard by the President of the Court."
    someone(text, AFFILIATION="International Criminal Court", LOCATION="The Hague / Netherlands")


def test_a_number_of_nobodys_is_a_strangers_and_perhaps_the_authors():
    author, stranger = read("I saw a log line with passport X1234567 in it.")
    for person, certainty in ((author, 1), (stranger, 4)):
        assert (person.attributes[0].value, person.attributes[0].certainty) == (
            "X1234567",
            certainty,
        )


@pytest.mark.parametrize("word", ["python3", "covid19", "max_retries", "utf8mb4", "JavaScript"])
def test_a_technical_word_is_no_user_name(word):
    people = read(f"I think {word} is the cause of the fault.")
    assert [fact for each in people for fact in each.attributes if fact.tag == "NAME"] == []
