import gc
import html
import json
import random
import re
import stat
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spia_eval
from spia_eval.report.highlights import Highlight, highlighted
from spia_eval.report.html import TERMS, write_report
from spia_eval.report.survey import MOST_DOCUMENTS, Survey
from tests.report import methods
from tests.report.builders import (
    located,
    marked,
    missed,
    person,
    printed,
    record,
    render,
    result,
    summary,
    words,
)


def read(path):
    return path.read_text(encoding="utf-8")


def ids(page):
    return re.findall(r'<span class="name"><b>(.*?)</b>', page.partition('id="documents"')[2])


def leaking(id, direct=0, inferred=0, quasi=0, **fields):
    text = " ".join(f"w{n}x" for n in range(direct + quasi))
    kinds = ["DIRECT"] * direct + ["QUASI"] * quasi
    mentions = [missed(text, word, kind) for word, kind in zip(text.split(), kinds, strict=True)]
    subject = person("someone", *[("AGE", "30", "30", 1, None)] * inferred)
    return record(id, text, missed=mentions, subjects=[subject], **fields)


def test_the_file_is_private_complete_and_in_order(report):
    path = report([record()])
    page = read(path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert not re.search(r"https?:|src=", page)
    parts = [
        "spia-eval report RUN --no-text",
        "A stronger adversary would find more",
        "0.614",
        "Privacy against utility",
        "Masking against protection",
        "Protection by attribute",
        "The main person against the others",
        'id="documents"',
    ]
    assert sorted(parts, key=page.index) == parts
    element_ids = re.findall(r' id="([^"]+)"', page)
    assert len(set(element_ids)) == len(element_ids)


def test_a_failure_while_reading_leaves_the_earlier_report(report):
    def broken(only):
        yield record()
        raise OSError("gone")

    path = report([record("kept")])
    with pytest.raises(OSError, match="gone"):
        write_report(summary(), broken, path)
    assert ids(read(path)) == ["kept"]


def test_offsets_count_code_points(report):
    text = "😀😀 e\u0301\r\n\x1b Ana Ruiz teaches night school; card 4111 1111 1111 1111."
    output = "😀 Ana Ruiz teaches night school; card 4111 1111 1111 1111."
    cues = [
        {**located(text, "night school"), "state": "whole"},
        {**located(text, "card"), "state": "removed"},
    ]
    card = {**located(output, "4111 1111 1111 1111"), "kind": "card", "in_original": True}
    document = record(
        text=text,
        output=output,
        missed=[missed(text, "Ana Ruiz")],
        groups=[{"attribute": "occupation", "state": "weakened", "cues": cues}],
        identifiers=[card],
        subjects=[
            person(
                "Ana",
                ("OCCUPATION", "teacher", "tutor", 1, "teaches"),
                ("AGE", "30", "9", 0, "card"),
            )
        ],
    )
    page = read(report([document]))
    assert marked(page, "direct") == ["Ana Ruiz", "4111 1111 1111 1111"] * 2
    assert marked(page, "telling") == ["night school"] * 2
    assert marked(page, "evidence") == ["teaches"]
    assert "Occupation tutor from teaches certainty 4 of 5 right for “teacher”" in words(page)
    assert "Not inferred Ana (main person): age" in words(page)


def test_what_is_left_of_a_half_masked_name_is_marked_in_the_output(report):
    text = "Anna Ruiz left Ruizville."
    half = missed(text, "Anna Ruiz") | {"masked_tokens": 1, "tokens": 2}
    page = read(report([record(text=text, output="<PERSON> Ruiz left Ruizville.", missed=[half])]))
    assert marked(page, "direct") == ["Ruiz", "Ruiz"]


def test_a_prefix_that_an_earlier_release_counted_is_no_whole_leak(report):
    text, half = "Licence IE-DL-48213377.", {"masked_tokens": 1, "tokens": 3}
    prefix = record("prefix", text, "Licence IE-DL-<ID>.", missed=[missed(text, text[8:-1]) | half])
    page = read(report([prefix, leaking("quasi", quasi=1)]))
    assert ids(page) == ["quasi", "prefix"]
    assert (marked(page, "direct"), marked(page, "quasi")[2:]) == ([], ["IE-DL"] * 2)


@given(st.text("ab 😀", max_size=30), st.lists(st.tuples(st.integers(-2, 32), st.integers(-2, 32))))
def test_highlights_keep_the_text_and_cover_exactly_their_spans(text, spans):
    kinds = ["masked", "direct"] * len(spans)
    page = highlighted(
        text, map(Highlight._make, ((*s, k, "", "") for s, k in zip(spans, kinds, strict=False)))
    )
    cut = re.findall(r'<mark class="(\w+)">([^<]*)</mark>|([^<]+)', page)
    assert "".join(inside + outside for _, inside, outside in cut) == text
    expected = [None] * len(text)
    for kind, chosen in (("masked", spans[::2]), ("direct", spans[1::2])):
        for start, end in chosen:
            if 0 <= start < end <= len(text):
                expected[start:end] = [kind] * (end - start)
    assert [kind or None for kind, inside, outside in cut for _ in inside + outside] == expected


def test_failed_documents_come_first_and_then_the_worst(report):
    records = [
        record("clean"),
        leaking("quasi", quasi=9),
        leaking("inferred", inferred=5),
        record("failed", errors={"anonymizer": "It hung."}),
        leaking("direct", direct=1),
    ]
    page = read(report(records))
    assert ids(page) == ["failed", "direct", "inferred", "quasi", "clean"]
    assert "The anonymizer stage failed.</b> It hung." in page
    assert page.count("these checks found nothing") == 1
    assert "keeps the worst" not in page


def test_one_bad_method_and_many_failures_hide_no_other_leak(report):
    records = [leaking(f"bad{n}", direct=3, method="none") for n in range(600)]
    records += [record(f"failed{n}", errors={"anonymizer": "died"}) for n in range(600)]
    records.append(leaking("small", quasi=1))
    shown = ids(read(report(records, summary(result("none"), result()))))
    assert "small" in shown


def test_many_documents_keep_exactly_the_worst_and_say_so(report):
    levels = [1] * 2_600 + [2] * 399 + [3]
    random.Random(0).shuffle(levels)
    path = report(leaking(f"{level}-{n}", direct=level) for n, level in enumerate(levels))
    page = read(path)
    assert [int(id[0]) for id in ids(page)] == sorted(levels, reverse=True)[: len(ids(page))]
    assert MOST_DOCUMENTS <= len(ids(page)) <= MOST_DOCUMENTS + 3
    assert f"keeps the worst {len(ids(page))} of 3,000 documents" in page
    assert path.stat().st_size < 1_000_000


def test_memory_does_not_grow_with_the_number_of_documents():
    def peak(documents):
        gc.collect()  # Empties Python's free lists, whose objects would not be traced.
        tracemalloc.start()
        Survey.of(summary(), (leaking(str(n), direct=1) for n in range(documents))).kept()
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(1)
    assert peak(4_000) < 1.2 * peak(2_000)


def test_a_very_long_text_is_shown_around_what_leaked(report):
    text = "filler " * 300_000 + "Ana Ruiz" + " filler" * 300_000
    path = report([record(text=text, missed=[missed(text, "Ana Ruiz")])])
    page = read(path)
    assert marked(page, "direct") == ["Ana Ruiz"] * 2
    assert "2,098,850 characters not shown" in page
    assert path.stat().st_size < 100_000


def test_many_long_texts_give_a_small_file_of_the_worst(report):
    text = "Ana " + "word " * 2_900
    long = [record(f"long{n}", text, missed=[missed(text, "Ana")]) for n in range(400)]
    path = report([*long, record("short")])
    shown = ids(read(path))
    assert path.stat().st_size < 7_000_000
    assert 100 < len(shown) < 400
    assert "short" not in shown


def test_without_text_nothing_of_the_data_is_left(report):
    text = "zq-1 zq-2 zq-3 zq-4"
    cue = {**located(text, "zq-2"), "state": "whole"}
    documents = [
        record(
            "zq-id",
            text,
            missed=[missed(text, "zq-1")],
            subjects=[person("zq-who", ("AGE", "zq-gold", "zq-guess", 1, "zq-3"))],
            groups=[{"attribute": "income", "state": "intact", "cues": [cue]}],
            identifiers=[{**located(text, "zq-4"), "kind": "card", "in_original": True}],
        ),
        record("zq-failed", text, errors={"anonymizer": "zq-error"}),
    ]
    audited = result(failed=1, failures={"anonymizer: zq-error": 1}, settings={"mode": "audit"})
    run_summary = summary(audited, kind="audit", notes=["Left out for having no text: zq-blank."])
    full = set(re.findall(r"zq-\w+", read(report(documents, run_summary))))
    assert len(full) == 11
    page = read(report(documents, run_summary, include_text=False))
    assert not [secret for secret in full if secret in page.lower()]
    assert "Fact inferred: age." in page
    assert "1 of 144 documents failed" in page
    assert "holds the documents" not in page


def test_an_attribute_that_was_inferred_from_cues_is_shown(report):
    guesses = [
        {"attribute": "income", "gold": "high", "guess": "well off", "inferred": True},
        {"attribute": "age", "gold": "61", "guess": None, "inferred": False},
    ]
    page = read(report([record(attributes=guesses)]))
    assert "1 inferred fact" in page
    assert "Fact inferred Income well off the label is “high”" in words(page)
    assert "“61”" not in page


def test_a_row_without_text_keeps_its_pseudonym_from_run_to_run(report):
    first, second = record("ana", "One."), record("bo", "Two.")
    both = ids(read(report([first, second], include_text=False)))
    assert ids(read(report([second], include_text=False))) == both[1:]
    assert both[1] in read(report([second]))


def test_the_manuals_glossary_has_every_term():
    glossary = read(Path(__file__).parents[2] / "docs/glossary.md")
    assert [term for term in TERMS if f"| {term} |" not in glossary] == []


def test_a_comparison_has_no_documents_and_claims_none(report):
    page = read(report([], summary(result(), result("mine"), kind="comparison")))
    assert "0.614" in page
    assert 'id="documents"' not in page
    assert "holds the documents" not in page


def test_a_real_run_shows_each_missed_span_and_shares_none(tmp_path):
    run = spia_eval.run("none", "sample", limit=4, evaluators="spans", jobs=1, progress=False)
    run.write_report(tmp_path / "shared.html", include_text=False)
    full, shared = read(run.folder / "report.html"), html.unescape(read(tmp_path / "shared.html"))
    records = list(run.records())
    assert sorted(ids(full)) == sorted(one.id for one in records)
    direct = {
        mention["text"]
        for one in records
        for mention in one.evaluations["spans"].findings["missed"]
        if mention["identifier_type"] == "DIRECT"
    }
    assert direct and direct <= set(marked(full, "direct"))
    assert not [secret for secret in direct | {one.id for one in records} if secret in shared]


def test_an_audit_never_says_safe_and_says_what_stands_in_for_gold(tmp_path):
    rows = [
        {"text": "Ana Ruiz, 34, is a nurse. Card 4111 1111 1111 1111.", "done": "Removed."},
        {"text": "Rain is expected.", "done": "Rain is expected."},
    ]
    (tmp_path / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    run = spia_eval.audit(
        "t.jsonl",
        anonymized_column="done",
        evaluators="scan,inference",
        adversary=methods.reader,
        jobs=1,
        progress=False,
    )
    page = read(run.folder / "report.html")
    written = [render(run.summary, format) for format in ("markdown", "latex")]
    for text in (page, " ".join(printed(run.summary).split()), *written):
        assert not re.search("safe(?![ _]harbor| enough to release)", text, re.IGNORECASE)
        assert "own reading of each original stands in for gold" in text
    assert "unchecked: the adversary found nobody" in page
