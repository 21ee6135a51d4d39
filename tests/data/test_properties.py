import gzip
import io
import json
from contextlib import suppress

from hypothesis import example, given, settings
from hypothesis import strategies as st

from adversaries.support.errors import InputError
from spia_eval.datasets import export_documents, open_dataset, open_texts, read_inferences
from spia_eval.files import rows as rows_module
from spia_eval.files.rows import read_rows
from tests.data.helpers import (
    MASKED,
    entity,
    gold_rows,
    jsonl,
    output_rows,
    saved,
    table,
    texts_of,
    write,
    zipped,
)

GOOD_FILES = [
    jsonl(gold_rows()).encode(),
    jsonl(output_rows()).encode("utf-16"),
    json.dumps({"1": [[0, 3]], "2": [], "3": []}).encode(),
    table([("id", "text", "anonymized_text"), *((i, t, t) for i, t in MASKED.items())]).encode(),
    gzip.compress(jsonl(gold_rows()).encode(), mtime=0),
    zipped({"gold.jsonl": jsonl(gold_rows())}),
]
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 60)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3)
    ),
    max_leaves=6,
)
texts = st.text(
    st.sampled_from("ab 7,;\t|\"'=@\r\n\u2028é🙂") | st.characters(min_codepoint=32, codec="utf-8")
)


def read_every_way(path):
    """Any fault but an InputError fails the test, and so does a dataset of the wrong size."""
    for opener in (open_dataset, open_texts):
        with suppress(InputError):
            dataset = opener(path)
            assert len(texts_of(dataset)) == dataset.size > 0
    for reader in (read_inferences, saved):
        with suppress(InputError):
            assert reader(path)


@st.composite
def damaged_files(draw):
    content = bytearray(draw(st.sampled_from(GOOD_FILES)))
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        content[start : start + draw(st.integers(0, 4))] = draw(st.binary(max_size=4))
    return bytes(content)


@settings(max_examples=120)
@given(st.binary() | texts.map(str.encode) | damaged_files(), st.sampled_from(["f", "f.txt"]))
@example(b"sep=\n\n", "f")
@example(b"sep=\r\nid\n", "f")
def test_any_bytes_give_a_result_or_an_input_error(content, name):
    read_every_way(write(name, content))


def places_in(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places_in(value[key])


@settings(max_examples=80)
@given(st.data(), json_values)
def test_any_value_in_any_field_gives_a_result_or_an_input_error(data, value):
    rows = [gold | output for gold, output in zip(gold_rows(), output_rows(), strict=True)]
    if data.draw(st.booleans()):
        rows[0]["annotations"] = {"a": {"entity_mentions": rows[0].pop("entities")}}
    places = list(places_in(rows[0]))
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = value
    read_every_way(write("f.jsonl", rows))


@given(st.lists(json_values), st.sampled_from([1, 10**6]), st.sampled_from([None, 1]))
def test_json_reads_the_same_whole_and_streamed(monkeypatch, values, whole, indent):
    monkeypatch.setattr(rows_module, "_READ_WHOLE", whole)
    rows = read_rows(write("f.json", json.dumps(values, indent=indent)))
    assert [row.value for row in rows] == values


@given(st.lists(texts.filter(str.strip), min_size=1, max_size=4), st.sampled_from(["csv", "jsonl"]))
def test_any_text_survives_an_export(originals, format):
    dataset = open_texts(write("t.jsonl", [{"text": text} for text in originals]))
    stream = io.StringIO(newline="")
    export_documents([dataset], stream, format)
    assert list(texts_of(open_texts(write("again", stream.getvalue()))).values()) == originals


@given(texts, texts)
def test_utf16_offsets_land_on_their_text(before, after):
    text = f"{before}🙂 Ana{after}"
    start = len(f"{before}🙂 ".encode("utf-16-le")) // 2
    row = {
        "text": text,
        "entities": [entity(text, "Ana", start_offset=start, end_offset=start + 3)],
    }
    (document,) = open_dataset(write("g.jsonl", [row])).documents()
    assert document.annotations[0][0].start == len(before) + 2
