import re

import pytest
from playwright.sync_api import expect

from spia_eval.report.escaping import for_terminal
from tests.report.builders import (
    HOSTILE,
    compared,
    located,
    missed,
    person,
    record,
    result,
    shown,
    summary,
    summary_saying,
)

PAIR = summary(result(), result("mine"), comparison=compared())


def documents():
    text = "Ana Ruiz lives in Lyon."
    return [
        *(record(f"plain-{n}") for n in range(30)),
        record("named", text, missed=[missed(text, "Ana Ruiz")]),
        record("mine-named", text, missed=[missed(text, "Ana Ruiz")], method="mine"),
        record("mine-failed", method="mine", errors={"anonymizer": "It hung."}),
    ]


def test_filters_search_and_paging(report, visit):
    page = visit(report(documents(), PAIR))
    expect(page.locator("#matching")).to_have_text("Showing 20 of 33")
    page.get_by_role("button", name="Show more").click()
    expect(shown(page)).to_have_count(33)
    page.select_option("#finding", label="Direct identifier of any kind")
    expect(shown(page)).to_have_text(["named", "mine-named"])
    page.select_option("#method", label="mine")
    expect(shown(page)).to_have_text(["mine-named"])
    page.select_option("#finding", label="Failed")
    expect(shown(page)).to_have_text(["mine-failed"])
    page.select_option("#finding", label="All")
    page.fill("#search", "RUIZ LIVES")
    expect(shown(page)).to_have_text(["mine-named"])
    page.fill("#search", "nowhere")
    expect(shown(page)).to_have_count(0)
    expect(page.locator("#matching")).to_have_text("No document in this report matches")


def test_a_filter_chosen_right_after_clearing_does_not_bring_the_old_ones_back(report, visit):
    page = visit(report(documents(), PAIR))
    page.select_option("#finding", label="Failed")
    # In one script, so that the choice comes before the page hears of its new address.
    page.evaluate("""() => {
        document.getElementById("clear").click();
        const method = document.getElementById("method");
        method.value = "mine";
        method.dispatchEvent(new Event("input", {bubbles: true}));
    }""")
    expect(shown(page)).to_have_text(["mine-failed", "mine-named"])


def test_the_list_follows_a_link_before_the_next_action_can_come(report, visit):
    page = visit(report(documents(), PAIR))
    page.select_option("#finding", label="Failed")
    at_once = page.evaluate("""() => {
        document.getElementById("clear").click();
        return document.getElementById("matching").textContent;
    }""")
    assert at_once == "Showing 20 of 33"


def test_show_more_puts_the_keyboard_on_the_first_new_document(report, visit):
    page = visit(report([record(f"d{n}") for n in range(25)]))
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator("summary:focus b")).to_have_text("d20")


def test_a_search_for_a_kind_of_leak_finds_that_leak_and_not_the_word(report, visit):
    text = "Write to ana@example.com today."
    masked = text.replace("ana@example.com", "<EMAIL_ADDRESS>")
    unseen = person("Ana", ("EMAIL_ADDRESS", "ana@example.com", None, 0, None))
    page = visit(
        report(
            [
                record("left", text, missed=[missed(text, "ana@example.com")]),
                record("masked", text, masked, subjects=[unseen]),
                record("word", "Send an email."),
            ]
        )
    )
    for query, found in {"email": "left", "E-mail address": "left", '"email"': "word"}.items():
        page.fill("#search", query)
        expect(shown(page)).to_have_text([found])


def test_every_evaluators_findings_are_shown_and_can_be_filtered(report, visit):
    text = "Jo, 61, has asthma. Ref 5f4dcc3b, card 4111."
    card = {**located(text, "4111"), "kind": "card", "in_original": True}
    asthma = {"tag": "HEALTH", "value": "asthma", "evidence": "has asthma", "survives": True}
    alone = {"description": "Jo", "facts": [{"tag": "AGE", "value": "61"}]}
    tie = {"text": "5f4dcc3b", "kind": "unsalted_hash", "documents": 4}
    expected = {
        ("identifier", "Payment cards"): (record("a", text, identifiers=[card]), "4111"),
        ("attribute", "Health"): (record("b", text, facts=[asthma]), "asthma from has asthma"),
        ("finding", "Person singled out"): (record("c", text, singled_out=[alone]), "Age 61"),
        ("finding", "Hash without a key"): (record("d", text, ties=[tie]), "hold it: 4"),
        ("finding", "Unchecked"): (record("e", unchecked={"inference": "in Dutch"}), "in Dutch"),
    }
    page = visit(report(document for document, _ in expected.values()))
    for (name, label), (document, words) in expected.items():
        page.select_option(f"#{name}", label=label)
        expect(shown(page)).to_have_text([document.id])
        expect(page.locator(".document:visible")).to_contain_text(words)
        page.get_by_text("Clear the filters").click()


def test_the_dark_theme_is_for_screens_and_a_phone_keeps_the_hints(report, visit):
    def brightness(part, style):
        colour = page.locator(part).first.evaluate(f"each => getComputedStyle(each).{style}")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    page = visit(report(), color_scheme="dark", viewport={"width": 360, "height": 700})
    assert brightness("body", "backgroundColor") < 50
    assert min(brightness("body", "color"), brightness("svg text", "fill")) > 200
    hint = page.locator(".figures td").first.evaluate(
        "e => getComputedStyle(e, '::before').content"
    )
    assert "identifier words masked" in hint
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_without_scripts_every_document_can_still_be_read(report, visit):
    page = visit(report(documents(), PAIR), java_script_enabled=False)
    assert shown(page).count() == 33
    assert not page.locator("#filters").is_visible()


def test_markup_stays_text(report, visit):
    text = " ".join(HOSTILE)
    cue = {**located(text, HOSTILE[1]), "state": "whole"}
    document = record(
        HOSTILE[0],
        text,
        method=text,
        missed=[missed(text, HOSTILE[0]) | {"entity_type": HOSTILE[1]}],
        subjects=[person(text, (text, text, text, 1, HOSTILE[3]))],
        groups=[{"attribute": text, "state": "intact", "cues": [cue]}],
        errors={"utility": text},
    )
    page = visit(report([document], summary_saying(text)))
    assert page.locator(".text").all_text_contents() == [for_terminal(text)] * 2
    expect(shown(page)).to_have_text([HOSTILE[0]])
    assert (page.locator("script").count(), page.locator("img").count()) == (1, 0)
    assert page.evaluate("window.hacked") is None


def test_the_policy_stops_a_script_or_a_picture_that_got_in(report, browser):
    path = report()
    (path.parent / "dot.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>')
    added = '<script>window.hacked=1</script><img src="dot.svg"></body>'
    path.write_bytes(path.read_bytes().replace(b"</body>", added.encode()))
    with browser.new_page() as page:
        page.goto(path.as_uri())
        assert page.evaluate("[window.hacked, document.images[0].naturalWidth]") == [None, 0]


@pytest.mark.parametrize(("width", "side_by_side"), [(1280, True), (360, False)])
def test_the_layout_fits_wide_and_narrow(report, visit, width, side_by_side):
    long = "x" * 300
    run_summary = summary(result(), result(long), comparison=compared(long))
    page = visit(
        report([record(long, long, method=long, missed=[missed(long, long)])], run_summary),
        viewport={"width": width, "height": 800},
    )
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(
        "[...document.querySelectorAll('.scroll')].every(s => s.scrollWidth <= s.clientWidth)"
    )
    original, output = (pane.bounding_box() for pane in page.locator(".text").all())
    assert (original["y"] == output["y"]) == side_by_side
    assert page.locator("svg").first.bounding_box()["width"] > 300


def test_the_output_scrolls_with_the_original(report, visit):
    page = visit(report([record(text="line\n" * 200)]))
    original, output = page.locator(".text").all()
    # The wheel turns what the last frame drew under the pointer. `hover` waits for a new frame.
    original.scroll_into_view_if_needed()
    original.hover()
    page.mouse.wheel(0, 500)
    expect(output).to_have_js_property("scrollTop", 500)


def test_with_one_method_chosen_its_own_worst_come_first(report, visit):
    text = "Ana Bo Cy"
    leaks = {"a": {"presidio": 3, "mine": 1}, "b": {"presidio": 0, "mine": 2}}
    records = [
        record(id, text, method=method, missed=[missed(text, name) for name in text.split()[:n]])
        for id, by_method in leaks.items()
        for method, n in by_method.items()
    ]
    page = visit(report(records, PAIR))
    expect(shown(page)).to_have_text(["a", "b"])
    page.select_option("#method", label="mine")
    expect(shown(page)).to_have_text(["b", "a"])


def test_cue_groups_are_filtered_by_state_and_lost_keep_cues_are_shown(report, visit):
    text = "Night shifts on the ward, then choir."
    cues = [{**located(text, "Night shifts"), "state": "whole"}]
    records = [
        record(state, text, groups=[{"attribute": "occupation", "state": state, "cues": cues}])
        for state in ("intact", "weakened")
    ]
    records[1].evaluations["cues"].findings["lost_keep"] = [{"attribute": "hobby", "text": "choir"}]
    page = visit(report(records))
    page.select_option("#finding", label="Cue group weakened")
    expect(shown(page)).to_have_text(["weakened"])
    expect(page.locator(".document")).to_contain_text("KEEP cues that were lost choir (hobby)")
