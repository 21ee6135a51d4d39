"""Each labelling tool's export, as gold labels and as predictions. All texts are fictional."""

import json
import re
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adversaries.support.errors import InputError
from spia_eval.datasets import open_dataset, open_texts
from spia_eval.datasets.identifier_types import default_type
from spia_eval.documents import Document
from tests.data.helpers import jsonl, saved, table, texts_of, write, zipped

TEXT = "Ivo de Wit left Ghent today"
SPANS = [(0, 10, "PER"), (16, 21, "LOC")]
FOUND = [("Ivo de Wit", "PER", "DIRECT"), ("Ghent", "LOC", "QUASI")]
MASKED = "<PER> left <LOC> today"
TOKENS = TEXT.split()
BIO = ["B-PER", "I-PER", "I-PER", "O", "B-LOC", "O"]


def objects(start="start", end="end", label="label", quote=None, spans=SPANS, text=TEXT):
    return [
        {start: a, end: b, label: kind} | ({quote: text[a:b]} if quote else {})
        for a, b, kind in spans
    ]


def values(spans=SPANS, text=TEXT):
    return [{"start": a, "end": b, "text": text[a:b], "labels": [kind]} for a, b, kind in spans]


def work(spans=SPANS, text=TEXT, **more):
    regions = [{"type": "labels", "to_name": "text", "value": v} for v in values(spans, text)]
    return {"result": regions, **more}


def task(id=1, text=TEXT, **more):
    return {"id": id, "data": {"text": text}, "annotations": [work()], **more}


def conll(*columns, gap=" "):
    return "".join(gap.join(cells) + "\n" for cells in zip(*columns, strict=True))


def doc_bin(*texts, group=None):
    from spacy.tokens import Doc, DocBin
    from spacy.vocab import Vocab

    docs = [Doc(Vocab(), text.split(), [True] * text.count(" ") + [False]) for text in texts]
    spans = [docs[0].char_span(*span) for span in SPANS]
    if group:
        docs[0].spans[group] = spans
    else:
        docs[0].ents = spans
    return DocBin(docs=docs).to_bytes()


def mentions(dataset):
    return [
        [[(m.text, m.entity_type, m.identifier_type) for m in each] for each in d.annotations]
        for d in dataset.documents()
    ]


def tagged(tags):
    return [{"tokens": TOKENS, "ner_tags": tags.split() if isinstance(tags, str) else tags}]


EXPORTS = {
    "label studio": lambda: json.dumps([task()]),
    "label studio, through pandas": lambda: table(
        [("id", "data", "annotations"), (1, repr({"text": TEXT}), repr([work()]))]
    ),
    "label studio, another field": lambda: [
        task(data={"title": "A much longer title than the text is", "body": TEXT})
    ],
    "label studio, json-min": lambda: [{"text": TEXT, "id": 1, "ner": values(), "annotator": 4}],
    "label studio, csv": lambda: table(
        [("annotation_id", "id", "label", "text"), (9, 1, json.dumps(values()), TEXT)]
    ),
    "label studio, json-min with a taxonomy": lambda: [
        {
            "text": TEXT,
            "annotation_id": 1,
            "ner": [{"start": a, "end": b, "taxonomy": [["PII", kind]]} for a, b, kind in SPANS],
        }
    ],
    "doccano, with stale columns": lambda: [
        {
            "text": TEXT,
            "entities": [[0, 3, "A"], [4, 6, "B"], [7, 10, "C"]],
            "spans": objects(spans=[(11, 15, "D")]),
            "label": SPANS,
            "Comments": [],
        }
    ],
    "doccano, approved only": lambda: zipped(
        {"admin.jsonl": "", "ana.jsonl": jsonl([{"id": 1, "text": TEXT, "label": SPANS}])}
    ),
    "brat, zipped": lambda: zipped(
        {"1.txt": TEXT, "1.ann": "T1\tPER 0 10\nT2\tLOC 16 21\n", "README.txt": "x"}
    ),
    "bmes": lambda: conll(TOKENS, ["B-PER", "M-PER", "E-PER", "O", "S-LOC", "O"]),
    "conll, with a hyphen in a comment": lambda: "# text = an E-mail\n" + conll(TOKENS, BIO),
    "conll-u": lambda: (
        "# text = x\n1-2\tIvode"
        + "\t_" * 8
        + "\n"
        + conll("123456", TOKENS, *["______"] * 7, [f"Lang=nl|NER={t}" for t in BIO], gap="\t")
    ),
    "doccano": lambda: [{"id": 1, "text": TEXT, "label": SPANS, "Comments": []}],
    "doccano, data": lambda: [{"id": 1, "data": TEXT, "label": SPANS}],
    "doccano, relations": lambda: [
        {"text": TEXT, "entities": objects("start_offset", "end_offset"), "relations": []}
    ],
    "doccano, zip": lambda: zipped({"all.jsonl": jsonl([{"text": TEXT, "labels": SPANS}])}),
    "presidio-research": lambda: [
        {
            "full_text": TEXT,
            "masked": "{{name}} left {{city}} this very day",
            "spans": objects("start_position", "end_position", "entity_type", "entity_value"),
        }
    ],
    "presidio's results": lambda: [{"text": TEXT, "entities": objects(label="entity_type")}],
    "spacy spans": lambda: [{"text": TEXT, "spans": objects()}],
    "spacy to_json": lambda: [{"text": TEXT, "ents": objects(), "spans": {}}],
    "spacy groups": lambda: [{"text": TEXT, "spans": {"sc": objects(), "other": []}}],
    "spacy training pairs": lambda: json.dumps([[TEXT, {"entities": SPANS}]]),
    "spans by column": lambda: [
        {"text": TEXT, "spans": {"start": [0, 16], "end": [10, 21], "label": ["PER", "LOC"]}}
    ],
    ".spacy": lambda: doc_bin(TEXT),
    ".spacy groups": lambda: doc_bin(TEXT, group="sc"),
    "ai4privacy": lambda: [
        {"source_text": TEXT, "target_text": MASKED, "privacy_mask": objects(quote="value")}
    ],
    "ai4privacy, csv": lambda: table([("source_text", "privacy_mask"), (TEXT, repr(objects()))]),
    "ai4privacy, first sets": lambda: [
        {
            "unmasked_text": TEXT,
            "privacy_mask": "{'[PER_1]': 'Ivo de Wit'}",
            "span_labels": json.dumps([*SPANS, (10, 16, "O")]),
        }
    ],
    "bio": lambda: tagged(BIO),
    "bio, as numpy prints it": lambda: table(
        [("tokens", "ner_tags"), [repr(column).replace(", ", " ") for column in (TOKENS, BIO)]]
    ),
    "bilou": lambda: tagged("B-PER I-PER L-PER O U-LOC O"),
    "bioes": lambda: tagged("B-PER I-PER E-PER O S-LOC O"),
    "iob1": lambda: tagged("I-PER I-PER I-PER O I-LOC O"),
    "io": lambda: tagged("PER PER PER O LOC O"),
    "conll": lambda: conll(TOKENS, BIO),
    "conll, tabs and a header": lambda: "word\ttag\n" + conll(TOKENS, BIO, gap="\t"),
    "conll-2003": lambda: (
        "-DOCSTART- -X- -X- O\n\n" + conll(TOKENS, ["NNP"] * 6, ["B-NP"] * 6, BIO)
    ),
    "conll, numbered": lambda: "# sent_id = 1\n" + conll("123456", TOKENS, BIO, "------", gap="\t"),
    "conll, crlf and utf-16": lambda: conll(TOKENS, BIO).replace("\n", "\r\n").encode("utf-16"),
}


@pytest.mark.parametrize("form", EXPORTS)
def test_an_export_is_gold_predictions_or_texts(form):
    path = write("export.dat", EXPORTS[form]())
    dataset = open_dataset(path)
    assert texts_of(dataset) == {"1": TEXT}
    assert mentions(dataset) == [[FOUND]]
    (output,) = saved(path, [Document("1", TEXT)])
    assert (output.text, output.spans) == (MASKED, ((0, 10), (16, 21)))
    if form not in ("label studio, another field", "doccano, data"):
        assert texts_of(open_texts(path)) == {"1": TEXT}


def test_the_examples_and_a_real_file_are_read(shared):
    for path in (shared / "cases/labels").iterdir():
        assert mentions(open_dataset(path))[0][0][0][::2] == ("Nora Falk", "DIRECT"), path
    real = open_dataset(shared / "data/presidio-research/dev.json")
    assert (real.size, sum(len(each[0]) for each in mentions(real))) == (754, 1479)


def test_brat_has_a_pair_of_files_for_each_text():
    write("c/a.txt", TEXT)
    lines = ["T1\tPER 0 3;7 10\tIvo Wit", "R1\tIn Arg1:T1 Arg2:T2", "T2\tLOC 16 21\tGhent", "#1\tx"]
    write("c/a.ann", "\r\n".join(lines))
    for name, content in {"b.txt": "Nobody", "b.ann": "", "c.txt": "To do", "a.conf": "x"}.items():
        write(f"c/{name}", content)
    dataset = open_dataset("c")
    first, second = dataset.documents()
    ivo, wit, ghent = first.annotations[0]
    assert (ivo.text, wit.text, ghent.text) == ("Ivo", "Wit", "Ghent")
    assert ivo.entity_id == wit.entity_id != ghent.entity_id
    assert second.annotations == ((),)
    assert "c.txt" in dataset.notes[0]
    assert list(open_dataset("c/a.ann").documents()) == [first]
    write("model/a.ann", "T1\tLOC 16 21\tGhent\n")
    assert saved("model", [first])[0].text == "Ivo de Wit left <LOC> today"


@pytest.mark.parametrize("offsets", ["16 21", "17 22"])
def test_brat_may_count_a_byte_order_mark(offsets):
    write("c/a.txt", f"\ufeff{TEXT}")
    write("c/a.ann", f"T1\tLOC {offsets}\tGhent\n")
    assert mentions(open_dataset("c")) == [[FOUND[1:]]]


def test_a_quotation_may_lack_the_space_that_was_selected_with_it():
    span = {"start": 16, "end": 22, "text": "Ghent", "label": "LOC"}
    assert mentions(open_dataset([{"text": TEXT, "spans": [span]}]))[0][0][0][0] == "Ghent "


def test_an_export_without_its_texts_or_tags_says_so():
    with pytest.raises(InputError, match="only the address of its text"):
        open_dataset([task(data={"text": "/data/upload/1/a-long-name.txt"})])
    with pytest.raises(InputError, match="no column holds tags"):
        open_dataset(write("a.conll", "Ivo name\nleft other\n"))


def test_skipped_tasks_are_left_out_and_every_annotator_counts():
    tasks = [
        task(1, annotations=[work(), work(SPANS[:1]), work([], was_cancelled=True)]),
        task(2, annotations=[work([], was_cancelled=True)]),
        task(3, annotations=[], predictions=[work()]),
        task(4, annotations=[work([])]),
    ]
    dataset = open_dataset(write("ls.jsonl", tasks))
    assert list(texts_of(dataset)) == ["1", "4"]
    assert mentions(dataset) == [[FOUND, FOUND[:1]], [[]]]
    assert dataset.partial
    assert "not annotated: line 2, line 3." in dataset.notes[0]


def test_a_flat_export_tells_nothing_to_label_from_not_done():
    made = "2024-03-01T10:00:00.000000Z"
    rows = [
        ("annotation_id", "created_at", "id", "label", "body"),
        (7, made, 1, json.dumps(values()), TEXT),
        (8, made, 2, "", "Thanks"),
        ("", "", 3, "", "To do"),
    ]
    dataset = open_dataset(write("ls.csv", table(rows)))
    assert texts_of(dataset) == {"1": TEXT, "2": "Thanks"}
    assert mentions(dataset) == [[FOUND], [[]]]


def test_what_label_studio_says_about_a_span_is_no_second_span():
    span = {"id": "r1", "type": "labels", "value": values()[0]}
    choice = {"id": "r1", "type": "choices", "value": {"start": 0, "end": 10, "choices": ["x"]}}
    others = [{"type": "choices", "value": {"choices": ["Spam"]}}, {"type": "relation"}]
    path = write("ls.jsonl", [task(annotations=[{"result": [choice, span, *others]}])])
    assert mentions(open_dataset(path)) == [[FOUND[:1]]]


@pytest.mark.parametrize(
    "content",
    [
        [
            {"id": 1, "text": TEXT, "label": values(spans), "annotator": 1, "annotation_id": 1}
            for spans in (SPANS, SPANS[:1])
        ],
        [
            {"text": TEXT, "spans": objects(spans=spans), "_annotator_id": "a", "answer": answer}
            for spans, answer in ((SPANS, "accept"), (SPANS, "reject"), (SPANS[:1], "accept"))
        ],
        zipped(
            {
                f"{name}.jsonl": jsonl([{"id": 1, "text": TEXT, "label": spans}])
                for name, spans in {"a": SPANS, "b": [], "c": SPANS[:1]}.items()
            }
        ),
    ],
    ids=["label studio", "prodigy", "doccano"],
)
def test_annotators_rows_of_one_text_are_one_document(content):
    assert mentions(open_dataset(write("export.dat", content))) == [[FOUND, FOUND[:1]]]


def as_counted(text, offset, habit):
    before = text[:offset].replace("\r\n", "\n") if "crlf" in habit else text[:offset]
    return len(before.encode("utf-16-le")) // 2 if "utf-16" in habit else len(before)


@given(
    st.lists(st.sampled_from(["🙂", "👨‍👩‍👧", "hello", "\r\n", "é", "and,"]), max_size=6),
    st.sampled_from(["", "utf-16", "crlf", "utf-16 crlf"]),
)
def test_quoted_spans_land_on_their_words_however_they_were_counted(words, habit):
    text = " ".join([*words, "Ivo\r\nWit", *words, "Ghent"])
    regions = []
    for found in re.finditer("Ivo\r\nWit|Ghent", text):
        start, end = (as_counted(text, offset, habit) for offset in found.span())
        regions.append({"value": {"start": start, "end": end, "text": found[0], "labels": ["X"]}})
    rows = [task(text=text, annotations=[{"result": regions}])]
    assert [m[0] for m in mentions(open_dataset(rows))[0][0]] == ["Ivo\r\nWit", "Ghent"]


@pytest.mark.parametrize("habit", ["", "utf-16"])
def test_spans_without_quotes_are_read_so_that_they_cut_no_words(habit):
    text = f"🙂🙂 {TEXT}"
    spans = [(*(as_counted(text, n + 3, habit) for n in (a, b)), kind) for a, b, kind in SPANS]
    dataset = open_dataset([{"text": text, "label": spans}])
    assert mentions(dataset) == [[FOUND]]
    assert any("UTF-16" in note for note in dataset.notes) == bool(habit)


@pytest.mark.parametrize("end", [3, 4])
def test_an_accent_may_be_counted_with_its_letter(end):
    spans = [[0, end, "PER"], [end + 6, end + 11, "LOC"]]
    dataset = open_dataset([{"text": "Zoe\u0308 left Ghent today", "label": spans}])
    assert [m[0] for m in mentions(dataset)[0][0]] == ["Zoe\u0308", "Ghent"]


def test_spans_that_cut_words_are_pointed_out():
    assert "inside a word" in open_dataset([{"text": TEXT, "label": [[0, 9, "PER"]]}]).notes[-1]


def test_a_count_that_cannot_be_told_is_said():
    dataset = open_dataset([{"text": "🙂我叫王小明住在北京", "label": [[3, 6, "PER"]]}])
    assert mentions(dataset)[0][0][0][0] == "王小明"
    assert "nothing shows how their offsets were counted" in dataset.notes[-1]


def test_conll_documents_are_marked_out_or_else_sentences():
    sentences = "Ivo I-PER\n\nAna I-PER\n# O\n\n"
    assert list(texts_of(open_dataset(write("a.conll", sentences))).values()) == ["Ivo", "Ana #"]
    dataset = open_dataset(write("b.conll", f"-DOCSTART- O\n\n{sentences}" * 2))
    assert list(texts_of(dataset).values()) == ["Ivo\nAna #"] * 2
    assert [m[0] for m in mentions(dataset)[0][0]] == ["Ivo", "Ana"]
    export = "-DOCSTART- -X- O\nIvo -X- _ B-PER\n\nAna -X- _ B-PER\n"
    assert open_dataset(write("c.conll", export)).size == 2


def test_tokens_keep_the_spaces_that_the_row_has():
    tags = {"tokens": ["Ivo", "Ana", "'s"], "labels": ["B-PER", "B-PER", "O"]}
    for more in ({"full_text": "Ivo Ana's"}, {"trailing_whitespace": [True, False, False]}):
        dataset = open_dataset([tags | more])
        assert texts_of(dataset) == {"1": "Ivo Ana's"}
        assert [m[0] for m in mentions(dataset)[0][0]] == ["Ivo", "Ana"]


def test_a_doc_that_nobody_annotated_is_not_one_without_entities():
    dataset = open_dataset(write("a.spacy", doc_bin(TEXT, "Ana is next")))
    assert [d.annotations is None for d in dataset.documents()] == [False, True]


def test_a_models_predictions_are_used_and_never_the_annotators_in_their_place():
    documents = [Document("1", TEXT), Document("2", "Ana")]
    tasks = [task(predictions=[work(SPANS[1:])]), task(2, "Ana", annotations=[work([])])]
    path = write("ls.jsonl", tasks)
    assert saved(path, documents[:1])[0].text == "Ivo de Wit left <LOC> today"
    with pytest.raises(InputError, match="no outputs for 1 of the 2 documents: '2'"):
        saved(path, documents)
    both = write("eval.conll", conll(TOKENS, BIO, [*"OOOO", "B-LOC", "O"]))
    assert mentions(open_dataset(both)) == [[FOUND]]
    assert saved(both, documents[:1])[0].spans == ((16, 21),)


def test_predictions_without_ids_are_paired_by_their_texts():
    documents = [Document("a", "Hi, Ana!"), Document("b", TEXT)]
    path = write("p.conll", conll(TOKENS, BIO) + "\nHi O\n, O\nAna B-PER\n! O\n")
    assert [output.text for output in saved(path, documents)] == ["Hi, <PER>!", MASKED]
    with pytest.raises(InputError, match="is not the document's"):
        saved(path, [Document("1", "Another text"), documents[0]])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ([{"text": TEXT, "label": [[0, 99, "PER"]]}], "line 1: .*beyond the text"),
        ([{"text": TEXT, "label": [[0, "x", "PER"]]}], "line 1: span 1: `end` is 'x'"),
        ([task(text="Somebody else left Ghent")], "line 1: .*not its span_text 'Ivo de Wit'"),
        ([task(annotations=[])], "no task has been annotated"),
        (tagged(BIO[1:]), "line 1: there are 6 tokens and 5 tags"),
        (tagged([1, 2, 2, 0, 3, 0]), "line 1: the tag 1 has no name"),
        (conll(TOKENS, BIO) + "oops\n", "line 7: 'oops' is not a token with its tag"),
        ([{"text": TEXT, "label": ["complaint"]}], "spia-eval audit"),
        (zipped({"a.jsonl": jsonl(tagged(BIO)), "b.jsonl": "{}"}), "b.jsonl, line 1: .*no `text`"),
        ("Ivo B-FULL NAME\n" + "left O\n" * 9, "line 1: .*not a token with its tag"),
        (
            [
                {
                    "annotation_id": 1,
                    "text": TEXT,
                    "ner": [{"start": "/p", "hypertextlabels": ["P"]}],
                }
            ],
            "'hypertextlabels' do not point into one text",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 50 else "",
)
def test_a_broken_export_says_why(content, message):
    with pytest.raises(InputError, match=f"^export.dat.*{message}"):
        open_dataset(write("export.dat", content))


def slots(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from slots(value[key])


@pytest.mark.parametrize(
    "form",
    [
        *("label studio", "label studio, json-min", "doccano", "presidio-research"),
        *("spacy groups", "spans by column", "ai4privacy", "bio"),
    ],
)
def test_any_value_in_any_field_gives_documents_or_an_input_error(form):
    rows = [task(predictions=[work()])] if form == "label studio" else EXPORTS[form]()
    rows = json.loads(json.dumps(rows))
    for parent, key in list(slots(rows[0]))[:24]:
        kept = parent[key]
        for parent[key] in (None, -1, "[{", [None], [[]], {"start": {}}, kept):
            path = write("t.jsonl", rows)
            for read in (open_dataset, open_texts, lambda p: saved(p, [Document("1", TEXT)])):
                with suppress(InputError):
                    assert read(path)


def test_the_manual_gives_the_default_types():
    manual = (Path(__file__).parents[2] / "docs/datasets.md").read_text("utf-8")
    rows = re.findall(r"^\| `(DIRECT|QUASI)` \|.*\| (`.*) \|$", manual, re.MULTILINE)
    stated = {label: kind for kind, labels in rows for label in re.findall(r"\w+", labels)}
    assert len(stated) > 20
    assert {label: default_type(label) for label in stated} == stated


def test_the_first_column_of_tags_is_the_gold_whatever_a_model_calls_its_labels():
    for predicted in (["B-NAME", *"OOOOO"], "OOOOOO"):
        assert mentions(open_dataset(write("a.conll", conll(TOKENS, BIO, predicted)))) == [[FOUND]]


def test_label_studios_conll_has_spaces_in_labels_and_tasks_that_may_be_undone():
    tags = [tag.replace("PER", "FULL NAME") for tag in BIO]
    tasks = [conll(TOKENS, ["-X- _"] * 6, tags), "Ana -X- _ O\n"]
    dataset = open_dataset(write("a.conll", "-DOCSTART- -X- O\n" + "\n".join(tasks)))
    assert mentions(dataset) == [[[("Ivo de Wit", "FULL NAME", "DIRECT"), FOUND[1]]]]
    assert any("may mean not annotated: line 9" in note for note in dataset.notes)
    assert open_texts("a.conll").size == 2


def test_a_text_may_be_called_licence():
    for name in ("licence", "readme-2"):
        write(f"c/{name}.txt", TEXT)
        write(f"c/{name}.ann", "T1\tPER 0 10\n")
    assert list(texts_of(open_dataset("c"))) == ["licence", "readme-2"]


def test_a_project_has_one_text_field_though_a_task_has_no_spans():
    about = "a long remark on where this text came from"
    tasks = [
        task(1, data={"body": "Thanks", "about": about}, annotations=[work([])]),
        task(2, data={"body": TEXT, "about": about}),
    ]
    assert texts_of(open_dataset(write("a.json", json.dumps(tasks)))) == {"1": "Thanks", "2": TEXT}


def test_a_table_with_a_column_of_codes_is_not_conll():
    rows = [("text", "room"), *((f"Call Ana {n}", f"B-A{n}") for n in range(9))]
    assert texts_of(open_texts(write("t.tsv", table(rows, delimiter="\t"))))["1"] == "Call Ana 0"


def test_a_damaged_spacy_or_brat_file_says_why():
    with pytest.raises(InputError, match=r"\.spacy file is damaged"):
        open_dataset(write("a.spacy", doc_bin(TEXT)[:-20]))
    write("c/a.txt", TEXT)
    with pytest.raises(InputError, match=r"a\.ann, line 2: .*not a line of brat"):
        open_dataset(write("c/a.ann", "T1\tPER 0 3\tIvo\nT2\tLOC 16\tGhent\n"))


def types_of(labels, **options):
    dataset = open_dataset([{"text": TEXT, "label": [[0, 3, x] for x in labels]}], **options)
    return {label: kind for _, label, kind in mentions(dataset)[0][0]}, " ".join(dataset.notes)


def test_the_default_type_goes_by_label_and_is_said(caplog):
    direct = "PER GIVENNAME1 lastName EMAIL_ADDRESS TELEPHONENUM US_SSN IDCARD IPV4 STREET CODE URL"
    direct += " US_BANK_NUMBER US_MBI CA_SIN PL_PESEL SG_NRIC_FIN KR_RRN"
    quasi = "LOC ORG COMPANYNAME DATE_TIME AGE ZIP_CODE TITLE NRP CREDITCARDISSUER PERCENT NEW"
    quasi += " UK_POSTCODE US_STATE"
    found, notes = types_of(f"{direct} {quasi}".split())
    assert found == dict.fromkeys(direct.split(), "DIRECT") | dict.fromkeys(quasi.split(), "QUASI")
    assert re.search("DIRECT for CA_SIN, CODE, .*URL, .*; QUASI for AGE", notes)
    assert notes in caplog.text


@pytest.mark.parametrize(
    "choices", [{"loc": "direct", "PER": "NO_MASK"}, ["LOC=DIRECT", "PER=no-mask"]]
)
def test_the_user_can_choose_another_type(choices):
    found, notes = types_of(["LOC", "PER", "ORG"], identifier_types=choices)
    assert found == {"LOC": "DIRECT", "PER": "NO_MASK", "ORG": "QUASI"}
    assert "DIRECT for LOC; QUASI for ORG; NO_MASK for PER" in notes


def test_a_choice_that_changes_nothing_is_not_passed_over():
    assert "Did you mean 'PERSON'" in types_of(["PERSON"], identifier_types="PERSN=QUASI")[1]
    with pytest.raises(InputError, match="as in LOC=DIRECT"):
        types_of(["PERSON"], identifier_types="PERSON=SECRET")
