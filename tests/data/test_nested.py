"""Conversations, mail, subtitles and shards: read whole, anonymized in shape, and written back."""

import email
import gzip
import json
import mailbox
import random
from email.message import EmailMessage
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spia_eval
from adversaries.support.errors import InputError
from spia_eval.datasets import open_texts
from spia_eval.datasets.rows_out import OutputRow, write_like
from spia_eval.files.nested import keyed_spans, leaves_of, text_of, with_replacements, with_texts
from tests.data.helpers import AWKWARD, TEXTS, jsonl, saved, table, texts_of, write, zipped

ARGUMENTS = {"email": "ivo@example.org", "phone": 2025550143, "urgent": True}
CALL = {"name": "refund", "arguments": json.dumps(ARGUMENTS)}
CHAT = [
    {"role": "user", "content": [{"type": "text", "text": "I am Ivo Wit."}]},
    {
        "role": "assistant",
        "content": None,
        "tool_calls": [{"id": "call_1", "type": "function", "function": CALL}],
    },
    {"role": "tool", "tool_call_id": "call_1", "content": "Done"},
]
CHAT_TEXT = "I am Ivo Wit.\nrefund\nivo@example.org\n2025550143\nDone"
SRT = """1
00:00:01,000 --> 00:00:03,500
<i>Ring</i> Ivo
1984

2
00:00:04,000 --> 00:00:05,000
Bye
"""
VTT = """WEBVTT Call with Zoë

NOTE taken by Léa

intro
00:01.000 --> 00:03.500 align:start
<v Ivo Wit>Write to <ivo@example.org> &amp; me</v>

Stray words
"""
QUIET = {"jobs": 1, "progress": False, "evaluators": "scan"}


def only(data, **options):
    (document,) = open_texts(data, **options).documents()
    return document


def mail(body="Ring Zoë Müller.", html=None, attachment=None):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë Müller <zoe@example.org>", "Grüße"
    message.set_content(body, cte="base64")
    if html:
        message.add_alternative(html, subtype="html")
    if attachment:
        message.add_attachment(attachment[0], **attachment[1])
    return message


@pytest.mark.parametrize(
    "form",
    [
        lambda: [{"messages": CHAT}],
        lambda: write("c.jsonl", [{"messages": CHAT}]),
        lambda: write("c.jsonl", [{"messages": json.dumps(CHAT)}]),
        lambda: write("c.csv", table([("id", "messages"), (1, json.dumps(CHAT))])),
        lambda: write("c.csv", table([("id", "messages"), (1, repr(CHAT))])),
    ],
)
@pytest.mark.parametrize("column", ["messages", None])
def test_a_conversation_is_read_whole_and_its_labels_are_not_content(form, column):
    document = only(form(), text_column=column)
    assert (document.text, document.nested, document.unread) == (CHAT_TEXT, CHAT, None)
    keys = {document.text[start:end]: key for start, end, key in keyed_spans(document)}
    assert keys["2025550143"] == "messages.tool_calls.function.arguments.phone"
    assert not keys["refund"].endswith("name")


def test_a_row_may_be_a_bare_conversation():
    for data in ([CHAT], write("c.jsonl", [CHAT]), write("c.json", json.dumps([CHAT]))):
        assert only(data).text == CHAT_TEXT


def test_a_label_or_a_key_that_holds_data_is_content():
    value = {"ivo@example.org": [{"role": "Ivo Wit", "type": "asthma", "id": "call_2025550143"}]}
    assert text_of(value) == "ivo@example.org\nIvo Wit\nasthma\ncall_2025550143"


def test_what_the_column_does_not_reach_is_unread():
    plain = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": "Hi"}]
    assert only([{"m": plain}], text_column="m.content").unread is None
    assert only([{"m": plain + CHAT[1:]}], text_column="m.content").unread
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    assert only([{"m": [{"role": "user", "content": [image]}]}], text_column="m").unread


def test_an_anonymizer_gets_each_string_and_keeps_the_shape():
    seen = []

    def hides_ivo(text):
        seen.append(text)
        return "<HIDDEN>" if "ivo" in text.lower() else text

    run = spia_eval.audit([{"m": CHAT}], hides_ivo, text_column="m", out="run", **QUIET)
    assert seen == CHAT_TEXT.split("\n")
    hidden = json.dumps(CHAT).replace("I am Ivo Wit.", "<HIDDEN>")
    expected = json.loads(hidden.replace("ivo@example.org", "<HIDDEN>"))
    assert json.loads(Path("run/records.jsonl").read_text())["nested"] == expected
    assert list(run.findings()["value"]) == ["2025550143"]


def test_an_output_beside_a_blank_original_is_kept():
    rows = table([("id", "text", "clean"), (1, "", "Ring Ivo"), (2, "", "")])
    document = only(write("t.csv", rows), anonymized_column="clean")
    assert (document.text, document.supplied_output) == ("", "Ring Ivo")


def test_a_later_field_leaves_the_key_of_stored_outputs_alone():
    assert repr(only([{"text": "a"}])) == (
        "Document(id='1', text='a', annotations=None, subjects=None, message=None, policy=None, "
        "supplied_output=None)"
    )


values = st.recursive(
    st.none() | st.booleans() | st.integers(0, 10**12) | st.text("ab 7é\n{[", max_size=6),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["role", "type", "id", "text", "A B"]), inner)
        | st.lists(inner, max_size=2).map(json.dumps)
    ),
    max_leaves=8,
)


@given(st.lists(values, max_size=3), st.data())
def test_a_string_planted_anywhere_is_read_and_can_be_replaced(value, data):
    leaves = leaves_of(value)
    assert with_texts(value, (leaf.text for leaf in leaves)) == value
    texts = [leaf.text for leaf in leaves]
    if texts:
        texts[data.draw(st.integers(0, len(texts) - 1))] = "ivo@example.org"
        planted = with_texts(value, texts)
        start = text_of(planted).index("ivo@example.org")
        masked = with_replacements(planted, [(start, start + 3, "<X>")])
        assert text_of(masked) == text_of(planted).replace("ivo@", "<X>@")


def test_a_mail_is_read_with_its_headers_html_and_forwarded_mail():
    page = '<p>Dear <b>I</b>vo&nbsp;Wit</p><a href="tel:2025550143">call</a><!-- for Léa -->'
    page += '<meta name="author" content="Eva Roe"><p><ivo@example.org></p>'
    message = mail(html=page, attachment=(mail("From Tom."), {}))
    message.add_attachment("id;name\n1;Ana", subtype="csv", filename="Ana Ruiz.csv")
    document = only(write("m.eml", message.as_bytes()))
    expected = ["Zoë Müller <zoe@example.org>", "Grüße", "Ring Zoë Müller.", "Dear Ivo Wit"]
    expected += ["tel:2025550143", "for Léa", "From Tom.", "Ana Ruiz.csv", "1;Ana"]
    expected += ["Eva Roe", "<ivo@example.org>"]
    assert set(expected) <= set(document.text.split("\n"))
    assert (document.id, document.unread) == ("m", None)


@pytest.mark.parametrize("charset", ["", "; charset=us-ascii", "; charset=utf-8"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_mails_body_is_read_rightly_or_not_at_all(charset, encoding):
    content = f"Subject: a\nContent-Type: text/plain{charset}\n\nRing Zoë Müller".encode(encoding)
    document = only(write("m.eml", content))
    assert ("Zoë Müller" in document.text) != bool(document.unread)


def test_an_attachment_that_is_not_read_fails_a_gate():
    scan = (b"%PDF-1.7", {"maintype": "application", "subtype": "pdf", "filename": "scan.pdf"})
    for name, attachment in (("plain", None), ("scan", scan)):
        path = write(f"{name}.eml", mail(attachment=attachment).as_bytes())
        run = spia_eval.audit(path, lambda _: "<X>", fail_under="identifiers_removed=1", **QUIET)
        assert run.results[0].unchecked == bool(attachment)
        assert run.summary.gates[0].passed == (not attachment)


def test_a_mailbox_is_its_mails_however_it_is_packed():
    box = mailbox.mbox("box.mbox")
    for text in TEXTS.values():
        box.add(mail(text))
    box.close()
    content = Path("box.mbox").read_bytes()
    for path in ("box.mbox", write("box.mbox.gz", gzip.compress(content)), write("Inbox", content)):
        found = texts_of(open_texts(path))
        assert all(TEXTS[id] in found[id] for id in TEXTS)


def test_subtitles_are_read_with_all_that_a_player_skips():
    assert only(write("a.srt", SRT.replace("\n", "\r\n"))).text == "Ring Ivo\n1984\nBye"
    assert only(write("a.vtt", VTT)).text.split("\n") == [
        *("Ivo Wit", "Write to <ivo@example.org> & me"),
        *("WEBVTT Call with Zoë", "NOTE taken by Léa", "intro", "Stray words"),
    ]
    with pytest.raises(InputError, match="not SubRip or WebVTT"):
        open_texts(write("b.srt", "Dear Ivo"))


def test_saved_outputs_may_be_conversations_or_mail():
    chat = only([{"id": "a", "m": CHAT}], text_column="m")
    (output,) = saved(write("o.jsonl", [{"id": "a", "anonymized_text": CHAT}]), [chat])
    assert (output.text, output.nested) == (CHAT_TEXT, CHAT)
    letter = only(write("in/a.eml", mail().as_bytes()))
    write("out/a.eml", mail("Ring <PERSON>.").as_bytes())
    assert saved("out", [letter])[0].text == letter.text.replace("Zoë Müller.", "<PERSON>.")


ROWS = [{"id": id, "text": text} for id, text in TEXTS.items()]
SHARDS = {
    "jsonl": {f"part-{n}.jsonl": jsonl([row]) for n, row in zip((2, 9, 10), ROWS, strict=True)}
    | {"_SUCCESS": "", "part-11.jsonl": "", "dataset_info.json": "{}"},
    "csv": {f"licence_{r['id']}.csv": table([list(r), r.values()], delimiter=";") for r in ROWS},
    "gzip": {f"a/{r['id']}.jsonl.gz": gzip.compress(jsonl([r]).encode()) for r in ROWS},
    "no endings": {f"_mine/part-{r['id']}": jsonl([r]) for r in ROWS},
    "txt": {f"{id}.txt": text for id, text in TEXTS.items()},
}


@pytest.mark.parametrize("kind", SHARDS)
def test_shards_read_as_one_file_in_a_folder_a_glob_or_an_archive(kind):
    files = SHARDS[kind] | {"README.md": "About these"}
    for name, content in files.items():
        write(f"set/{name}", content)
    clean = open_texts(ROWS)
    for path in ("set", "set/**/*", write("set.zip", zipped(files))):
        assert open_texts(path).digest == clean.digest


def test_shards_that_do_not_fit_are_refused():
    write("set/a.csv", "id,text\n1,Hello there\n")
    write("set/b.csv", "id,body\n2,Ring Ivo\n")
    with pytest.raises(InputError, match=r"b\.csv, line 2: the row has no 'text'"):
        open_texts("set", text_column="text")
    with pytest.raises(InputError, match="no file matches"):
        open_texts("set/*.jsonl")


def written_back(data, name, keep=(), **options):
    dataset = open_texts(data, **options)
    rows = [OutputRow(d.id, d.text, d.nested or d.text) for d in dataset.documents()]
    write_like(dataset.origin, rows, Path(name), name, keep)
    return dataset


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "tsv", "parquet", "xlsx", "jsonl.gz"])
def test_any_table_that_is_written_reads_the_same(ending):
    texts = [AWKWARD, "=1+1", "@ivo", "007", "a\x0bb"]
    for column in (texts, [CHAT[:1], CHAT[2:], CHAT]):
        rows = [{"Ticket": n, "body": body, "notes": "secret"} for n, body in enumerate(column)]
        options = {"text_column": "body", "id_column": "Ticket"}
        dataset = written_back(write("t.jsonl", rows), f"out.{ending}", **options)
        assert open_texts(f"out.{ending}", **options).digest == dataset.digest
        assert b"secret" not in Path(f"out.{ending}").read_bytes()


def test_a_column_is_kept_only_from_the_row_that_was_audited():
    chance = random.Random(0)
    rows = [{"text": f"Post {n}" * (n % 7 > 0), "lang": chance.random()} for n in range(40)]
    dataset = written_back(write("t.jsonl", rows), "out", ["Lang"], sample=9)
    expected = [rows[int(document.id) - 1] for document in dataset.documents()]
    assert Path("out").read_text() == jsonl(expected)
    with pytest.raises(InputError, match="holds the originals"):
        written_back("t.jsonl", "out", ["text"])
    write("t.jsonl", rows[1:])
    with pytest.raises(InputError, match="has changed"):
        write_like(dataset.origin, [OutputRow("2", "Post 1", "")], Path("out"), "out", ["lang"])


@pytest.mark.parametrize("name", ["out", "out.zip"])
def test_documents_that_are_written_read_the_same(name):
    message = mail("From me\n", "<p>a &lt;b&gt; c</p>", (mail(), {}))
    files = {"a.eml": message.as_bytes(), "b/c.srt": SRT, "d.vtt": VTT, "e.txt": AWKWARD}
    dataset = written_back(write("in.zip", zipped(files)), name)
    assert texts_of(open_texts(name)) == texts_of(dataset)


@pytest.mark.parametrize("names", [("a.txt", "a.txt.txt"), ("a.txt", "a.txt.txt", "a.srt")])
def test_documents_are_written_under_their_own_names(names):
    for name in names:
        write(f"in/{name}", SRT if name.endswith("srt") else f"This is {name}")
    written_back("in", "out")
    assert {path.name for path in Path("out").iterdir()} == set(names)
    assert Path("out/a.txt.txt").read_text() == "This is a.txt.txt"


@pytest.mark.parametrize("name", ["out.jsonl", "out.json"])
def test_a_kept_number_that_json_lacks_is_written_as_null(name):
    row = {"text": "NaN", "score": float("nan"), "more": {"ratio": [float("-inf"), 0.1]}}
    written_back(write("t.jsonl", [row]), name, ["score", "more"], text_column="text")
    expected = '{"text": "NaN", "score": null, "more": {"ratio": [null, 0.1]}}'
    assert expected in Path(name).read_text().splitlines()


def test_an_output_cannot_add_a_header_a_mail_or_a_cue():
    origin = open_texts(write("m.eml", mail().as_bytes())).origin
    part = {"type": "text/plain", "content": "a\n\nFrom x\nb"}
    value = {"headers": {"from": ["<PERSON> <<EMAIL>>\nBcc: x"]}, "parts": [part]}
    for name in ("out.eml", "out.mbox"):
        write_like(origin, [OutputRow("m", "", value)], Path(name), name)
        assert only(name).nested["headers"] == {"from": ["<PERSON> <<EMAIL>> Bcc: x"]}
    assert email.message_from_bytes(Path("out.eml").read_bytes())["bcc"] is None
    cue = {"timing": "00:00:01.000 --> 00:00:02.000", "text": "<b>\n\n00:03.000 --> 00:04.000"}
    origin = open_texts(write("a.vtt", VTT)).origin
    write_like(origin, [OutputRow("a", "", [cue])], Path("out.vtt"), "out.vtt")
    assert len(only("out.vtt").nested) == 1
    with pytest.raises(InputError, match="cannot be a file's name"):
        write_like(origin, [OutputRow("../a", "", [cue])], Path("out"), "out")
