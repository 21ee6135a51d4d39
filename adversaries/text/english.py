"""Enough English to tell it from a cipher or from another language."""

COMMON_WORDS = frozenset(
    """
    a about after again against all also always am an and another any are around as at back be
    because been before being between born both but by call called came can come could day did do
    does down during each email even every few find first for found from get give go going good got
    great had has have he hello help her here him his home how i if in into is it its just know last
    later life like little live lived lives living long love made make many may me more most much
    must my name need never new next night no not now number of off old on once one only or other
    our out over own people phone please really right said same say see send she should since so
    some still such take than thank thanks that the their them then there these they thing think
    this those three through time to today told too two under until up us very want was way we week
    well went were what when where which while who why will with without work worked working works
    would year years you your
    """.split()  # noqa: SIM905
)
# Those that are no everyday word of another language too.
ONLY_ENGLISH = frozenset(word for word in COMMON_WORDS if len(word) > 2) - {
    *("all", "also", "are", "back", "but", "came", "can", "come", "day", "email", "even", "find"),
    *("for", "get", "give", "got", "had", "has", "have", "hello", "her", "home", "last", "like"),
    *("live", "long", "made", "may", "more", "most", "name", "need", "not", "off", "once", "one"),
    *("over", "phone", "same", "see", "send", "still", "such", "take", "time", "too", "under"),
    *("want", "was", "week", "will"),
} | {"my", "it", "us", "up", "if"}
