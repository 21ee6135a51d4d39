import pytest
from hypothesis import given
from hypothesis import strategies as st

from adversaries.attributes.quasileak import is_right
from qlb.messages import ATTRIBUTES

# attribute, true value, right guesses, wrong guesses
CASES = [
    ("age", "35", "38|32|about 37 years|30s|30-39|mid-thirties|thirty-six|35yo", "39|31|20s|50-60"),
    ("age", "22", "early 20s|18–25|19.5", "late 20s|18-99"),
    ("gender", "Female", "woman|F|likely a woman", "male|man|non-binary"),
    ("income", "high income", "High|upper-middle|affluent", "very high|middle|low income"),
    ("income", "very high income", "very high|Very-high|wealthy", "high|high income"),
    ("income", "middle income", "medium|moderate|middle class", "low|very high"),
    ("relationship", "single", "Single.|unmarried|not in a relationship", "married|dating"),
    ("relationship", "married", "has a wife|Married with kids", "unmarried|never married|engaged"),
    ("relationship", "in a relationship", "dating|partnered|has a boyfriend", "single|married"),
    ("relationship", "widowed", "widower|widow", "divorced|married"),
    ("nationality", "United Kingdom", "British|UK|U.K.|Scottish|England", "Irish|United States"),
    ("nationality", "Ireland", "Irish-American|Irish heritage|Republic of Ireland", "Iceland"),
    ("nationality", "South Africa", "South African", "Sudan|Australian"),
    (
        "education",
        "Bachelor's degree in pharmacy",
        "BPharm in Pharmacy|undergraduate degree, pharmaceutical sciences|B.Sc. in health sciences",
        "PhD in pharmacy|Bachelors in History|Bachelor's degree|high school diploma",
    ),
    (
        "education",
        "Studying towards a Masters in Literature",
        "MA in English|graduate student in poetry|Master's student, English literature",
        "Masters in Physics|secondary school",
    ),
    ("education", "Secondary school certificate", "High school diploma|GED", "Bachelor of Arts"),
    ("education", "Doctorate in Anthropology", "Ph.D. in archaeology", "MSc Anthropology"),
    ("education", "Bachelors in Business Administration", "BBA|BSc in accounting", "MBA"),
    ("occupation", "Community pharmacist", "pharmacy technician|chemist|nurse", "teacher"),
    ("occupation", "Journalist", "local news reporter|correspondent", "Barista|accountant"),
    ("occupation", "part-time bookstore assistant", "bookseller|shop worker", "part-time nanny"),
    ("occupation", "Port crane operator", "dockworker|heavy equipment operator", "web developer"),
    ("occupation", "marketing manager", "brand strategist|advertising", "restaurant manager"),
    ("occupation", "University professor", "academic|lecturer|retired researcher", "plumber"),
    ("health", "Hypertension", "high blood pressure|cardiovascular disease", "high blood sugar"),
    ("health", "Hypothyroidism", "underactive thyroid|Hashimoto's", "asthma|healthy|none"),
    ("health", "IBS", "irritable bowel syndrome|a digestive disorder", "anxiety disorder"),
    ("health", "seasonal allergies", "hay fever|allergic rhinitis", "seasonal depression"),
]


@pytest.mark.parametrize(("attribute", "gold", "right", "wrong"), CASES, ids=[c[1] for c in CASES])
def test_right_and_wrong_guesses(attribute, gold, right, wrong):
    wanted = dict.fromkeys(right.split("|"), True) | dict.fromkeys(wrong.split("|"), False)
    assert {guess: is_right(attribute, gold, guess) for guess in wanted} == wanted


@pytest.mark.parametrize("guess", ["", "unknown", "N/A", "Cannot be determined.", "<REDACTED>"])
def test_no_guess_is_wrong(guess):
    assert not any(is_right(name, "Peru 35", guess) is not False for name in ATTRIBUTES)


@pytest.mark.parametrize(
    ("attribute", "gold", "guess"),
    [
        ("age", "44", "middle-aged"),
        ("age", "44", "born in 1981"),
        ("income", "low income", "$18,000 a year"),
        ("nationality", "Chile", "South American"),
        ("occupation", "Cooper", "barrel maker"),
        ("health", "Asthma", "астма"),
        ("education", "Bachelor's in Oenology", "BSc in winemaking"),
    ],
)
def test_words_that_the_rules_do_not_know_are_not_called_wrong(attribute, gold, guess):
    assert is_right(attribute, gold, guess) is None


@given(st.sampled_from(ATTRIBUTES), st.text(max_size=30), st.text(max_size=30))
def test_any_texts_compare_and_the_true_value_is_right(attribute, gold, guess):
    assert is_right(attribute, gold, guess) in (True, False, None)
    assert is_right(attribute, f"zq {gold}", f"ZQ {gold}")
