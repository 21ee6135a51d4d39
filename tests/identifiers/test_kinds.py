"""Identifiers that are known by their words, or by what stands near them."""

import pytest

from tests.identifiers.marking import found, marks, unmarked
from tests.scan.scanning import scanned

MARKED = {
    "name": [
        "hi this is «maria gonzalez», my son «diego» needs a refill",
        "Please update the record for «adeyemi, folake».",
        "Re: «WHITE, ROSE» - follow up",
        "Agent: Can I get your name?\nCustomer: «oyelaran babatunde»",
        "Agent: May I have your full name please?\nCustomer: sure, it's «will baker»",
        "Bot: Type your first and last name\nUser: «destiny white»",
        "Mrs. «van der Berg» and Mr «O'Neil-Smith» came in",
        "can u check if «aisha»'s claim went thru",
        "I work at Brannock Freight with «Ingrid».",
        "Thanks,\n«Bo»",
        "Ask «Ciset» about it",
        "«山田太郎»様、«김도윤» 씨",
        "Mein Name ist «Jonas Weber», und ich habe eine Frage zur Rechnung.",
    ],
    "street_address": [
        "Billing «41 Cedar Ridge Lane», Barre, VT 05641.",
        "i live at «1600 pennsylvania ave nw» washington dc 20500",
        "ship to «2200 w. el camino real» #14 mountain view ca 94040",
        "Agent: What's your address?\nCustomer: «14 larkspur», boise",
        "«PO Box 1187», Boone, NC 28607-1187",
        "«Hauptstraße 5», 10115 Berlin",
        "«12 rue Victor Hugo», 75016 Paris",
        "at the corner of «Main and 5th»",
    ],
    "postcode": [
        "Portland, Oregon «97205»",
        "Agent: zip?\nCustomer: «05641»",
        "> 8 Mill Lane\n> Apt. 3\n> Tartu\n\n> Estonia «50090»",
        "«K1A 0B1» or «SW1A 1AA» or «m1 1ae»",
    ],
    "place": ["She lives in «Tacoma», and came from Canada.", "«Stowe», VT 05672"],
    "date": [
        "Admitted «3/14», discharged «March 18th». Follow-up on the «2nd of April».",
        "born «12-Apr-57»; surgery in «Jan 2024»; seen «2024-03-05»T10:22",
        "Agent: date of birth?\nCustomer: «04121957»",
        "nací el «4 de julio de 1958»",
    ],
    "age_over_89": [
        "She is «94». He turned «ninety-two». A «101»-year-old man, and one of 89 years old.",
        "«91»F, temp 99 F, HR 92",
        "my mother, «96», fell",
        "She is «97» and lives alone.",
    ],
    "record_number": ["MRN «00482913»", "[10:02] Agent: MRN please\n[10:03] Pat: «5519023»"],
    "plan_number": [
        "Member ID is «XJH 123 456 789»",
        "It says «2AC5-DE6-FG78» on the card",
        "Agent: What's your member ID?\nCustomer: one sec\nCustomer: «77120934»",
        "Agente: ¿Su número de afiliado?\nCliente: claro, es el «77120934»",
        "Mijn polisnummer is «90817263»",
        "保険証番号は«12345678»です。",
    ],
    "claim_number": ["my claim number is «24-118-00912»"],
    "account_number": ["Acct# «55-19283»", "Kundennummer: «4471 9022»"],
    "licence_number": ["driver's license «D123-4567-8901»"],
    "vehicle_number": ["VIN «1HGCM82633A004352», plate «7ABC123», reg «AB12 CDE»"],
    "device_number": ["insulin pump SN «NG1234567H», IMEI «490154203237518»"],
    "labelled_number": ["Potilasnumero «7712093»", "رقم «٧٧١٢٠٩٣٣»"],
    "national_id": ["SSN «078051120»", "我的身份证号是«11010519491231002X»，谢谢"],
    "code": ["They quoted «7Q4-ZZ9-81K» twice"],
    "fax": ["phone 802-555-0132, fax «802-555-0133»"],
    "ip_address": ["app version 4.2.1.7 crashes from IP «4.2.1.9»"],
    "url": [
        "see «https://my.example.com/u/jdoe?id=44», «linkedin.com/in/jane-doe» or «janedoe.me».",
    ],
    "username": ["ig @«blue.fox_22», or u/«hfinch»"],
}


@pytest.mark.parametrize(
    ("kind", "marked"), [(kind, text) for kind, texts in MARKED.items() for text in texts]
)
def test_each_kind_is_found(kind, marked):
    finds = found(unmarked(marked), kind)
    if kind == "street_address":
        # The tagger may take in a word beside it.
        finds = [mark for mark in marks(marked) for each in finds if mark in each]
    assert finds == marks(marked)


@pytest.mark.parametrize(
    "text",
    [
        "BP 120/80, SpO2 94%. Metformin 500 mg BID. HbA1c 7.2. ICD-10 E11.9. CPT 99213. COVID-19.",
        "Afebrile. Started Eliquis for Graves' disease. Murphy sign negative. Take 1/2 tab.",
        "Will you call me? May I help? Mark it as done. Bill me later. Hope this helps.",
        "hi i need help w my bill. the rose gold case is broken. will u send a new one?",
        "The claim was for 12500 dollars. My account has 45000 points. Member since 2015.",
        "Born in 1984 in Vermont, he is 90 or older and lives in Canada.",
        "<PERSON> of <LOCATION> wrote to [EMAIL] on {{DATE}} about Versichertennummer <ID>.",
        "Ich habe seit dem Winter eine Erkältung. Mein Mann ist Polizist.",
    ],
)
def test_ordinary_text_raises_no_alarm(text):
    assert found(text) == []


def test_only_numbers_keys_and_e_mail_count_in_identifiers_removed():
    text = "Ana Ruiz, born 2 May 1990, fax 802-555-0133, MRN 00482913. Ms Ruiz is well."
    counts = scanned(text, text).counts

    def kinds(count):
        return {name.split("=")[1]: n for name, n in counts.items() if name.startswith(f"{count}|")}

    assert kinds("identifiers") == {"phone": 1, "labelled_number": 1}
    assert kinds("safe_harbor") == {"name": 1, "date": 1, "fax": 1, "record_number": 1}
