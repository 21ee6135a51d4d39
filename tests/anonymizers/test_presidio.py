"""Presidio's kinds of file, and its REST services, built on its real engines."""

import json
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path

import pytest

import spia_eval
from adversaries.models.pipelines import LARGE, MEDIUM, load_pipeline
from spia_eval.anonymizers.presidio import configured
from spia_eval.documents import Document
from spia_eval.settings import Settings
from tests.helpers import row, score_spans, write_jsonl

TEXT = "Dr. Ana Ruiz wrote from ana@example.org about case AB-1234."
CASES = (
    "recognizers:\n- {name: Cases, supported_entity: CASE, "
    "patterns: [{name: case, regex: '[A-Z]{2}-\\d+', score: 0.9}]}\n"
)
NLP = f"nlp_engine_name: spacy\nmodels: [{{lang_code: en, model_name: {LARGE}}}]\n"


def presidios_own(name):
    return (files("presidio_analyzer") / "conf" / name).read_text("utf-8")


def output_with(settings, text=TEXT):
    Path("mine.yaml").write_text(settings, "utf-8")
    (output,) = configured("mine.yaml", Settings()).anonymize([Document("d", text)])
    return output


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (CASES, "Dr. <PERSON> wrote from <EMAIL_ADDRESS> about case <CASE>."),
        (
            CASES + "entities: [CASE, PERSON]\nallow_list: [Ana Ruiz]",
            "Dr. Ana Ruiz wrote from ana@example.org about case <CASE>.",
        ),
        (
            NLP + "entities: [EMAIL_ADDRESS, PERSON]\nallow_list: [ruiz]\nallow_list_match: regex",
            "Dr. Ana Ruiz wrote from <EMAIL_ADDRESS> about case AB-1234.",
        ),
        (
            "recognizers: []\noperators: {PERSON: {type: replace, new_value: X}, DEFAULT: redact, "
            "TITLE: hash}",
            "Dr. X wrote from  about case AB-1234.",
        ),
    ],
)
def test_settings_work_in_every_kind_of_file(settings, expected, caplog):
    assert output_with(settings).text == expected
    assert not caplog.messages


def test_presidios_example_adds_to_the_built_in_recognizers(caplog):
    output = output_with(presidios_own("example_recognizers.yaml"))
    assert output.text.startswith("<TITLE> <PERSON> wrote from <EMAIL_ADDRESS>")
    assert "other languages do not run: Zip code Recognizer" in caplog.text


def test_a_recognizer_keeps_its_own_flags():
    settings = CASES.replace("Cases,", "Cases, type: custom, global_regex_flags: 24,")
    assert output_with(settings + "entities: [CASE]", "AB-12 or ab-12").text == "<CASE> or ab-12"


@pytest.mark.parametrize(
    "settings",
    [
        "recognizer_registry:\n" + re.sub("(?m)^", "  ", CASES),
        CASES + "global_regex_flags: 26",
        CASES + "- {name: IbanRecognizer, type: predefined}",
    ],
)
def test_a_whole_registry_replaces_them_and_says_so(settings, caplog):
    assert (
        output_with(settings).text == "Dr. <PERSON> wrote from ana@example.org about case <CASE>."
    )
    assert "These do not run: EmailRecognizer, PhoneRecognizer" in caplog.text


@pytest.mark.parametrize("name", ["default_recognizers", "default", "spacy_multilingual"])
def test_presidios_own_files_run_without_a_remark(name, caplog):
    output = output_with(presidios_own(f"{name}.yaml"))
    assert "<PERSON> wrote from <EMAIL_ADDRESS>" in output.text
    assert not caplog.messages


def test_another_language_is_read_with_its_pipeline_and_recognizers():
    nlp = f"nlp_engine_name: spacy\nmodels: [{{lang_code: es, model_name: {MEDIUM}}}]\n"
    output = output_with(nlp + "entities: [ES_NIF, EMAIL_ADDRESS]", "12345678Z, ana@example.org")
    assert output.text == "<ES_NIF>, <EMAIL_ADDRESS>"


def test_what_an_operator_leaves_is_not_scored_as_masked():
    operators = {
        "hash": "hash",
        "whole": "{type: mask, masking_char: '*', chars_to_mask: 99, from_end: false}",
        "keep": "keep",
        "part": "{type: mask, masking_char: '*', chars_to_mask: 3, from_end: false}",
    }
    for name, operator in operators.items():
        Path(f"{name}.yaml").write_text(f"operators: {{PERSON: {operator}}}")
    run = score_spans([f"presidio:{name}.yaml" for name in operators], limit=1)
    assert [result.metrics["token_recall"].value for result in run.results] == [1, 1, 0, 0.5]
    # The paper's protocol would take the spans' word for it.
    assert [bool(record.spans) for record in run.records()] == [True, False, False, False]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("supported_languages: [de]", "no spaCy pipeline is named for the language de"),
        (NLP + "supported_languages: [de]", "for the language de"),
        (NLP + "entites: [PERSON]", "Did you mean entities"),
        ("nlp_configuration: {entities: [PERSON]}", "setting of nlp_configuration 'entities'"),
        ("recognizers: [{name: Cases, deny_list: [x]}]", "supported_entity: Field required"),
        (CASES.replace("{2}", "("), "regex"),
        ("allow_list: ['(']\nallow_list_match: regex", "mine.yaml"),
        ("operators: [hash]", "operators must give"),
        ("operators: {PERSON: hsah}", "Did you mean hash"),
        ("operators: {PERSON: custom}", "Unknown operator"),
        ("operators: {person: hash}", "Unknown entity 'person'"),
        ("operators: {PERSON: mask}", "operator for PERSON .* masking_char"),
        ("anonymizer_url: http://127.0.0.1/anonymize", "analyzer_url must be a URL"),
        (NLP + "analyzer_url: http://127.0.0.1/analyze", "set where the service starts"),
        (
            "default_score_threshold: 0.4\nanalyzer_url: http://127.0.0.1/analyze",
            "default_score_threshold is set where the service starts",
        ),
    ],
)
def test_settings_that_cannot_work_are_refused(settings, message):
    with pytest.raises(spia_eval.InputError, match=message):
        output_with(settings)


@pytest.mark.parametrize(
    "nested", ["recognizers: [{}]", "recognizer_registry: {{recognizers: [{}]}}"]
)
@pytest.mark.parametrize(
    "head", ["supported_entity: CASE", "name: Cases, supported_entities: [CASE], version: 0.0.1"]
)
def test_a_recognizer_is_read_as_presidio_writes_it(nested, head):
    recognizer = f"{{{head}, patterns: [{{name: c, regex: 'AB-\\d+', score: 0.5}}]}}"
    assert output_with(nested.format(recognizer)).text.endswith("case <CASE>.")


@cache
def real_analyzer():
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import NlpEngineProvider, SpacyNlpEngine

    class Loaded(SpacyNlpEngine):
        def load(self):
            self.nlp = {"en": load_pipeline(LARGE)}

    engine = AnalyzerEngine(nlp_engine=NlpEngineProvider((Loaded,)).create_engine())
    # It would fetch the public suffix list.
    engine.registry.remove_recognizer("EmailRecognizer")
    return engine


def analyze(body):
    from presidio_analyzer import AnalyzerRequest

    request = vars(AnalyzerRequest(body))
    return [result.to_dict() for result in real_analyzer().analyze(**request)]


def anonymize(body):
    from presidio_anonymizer import AnonymizerEngine
    from presidio_anonymizer.services.app_entities_convertor import AppEntitiesConvertor as Convert

    results = Convert.analyzer_results_from_json(body.get("analyzer_results"))
    operators = Convert.operators_config_from_json(body.get("anonymizers"))
    return json.loads(AnonymizerEngine().anonymize(body["text"], results, operators).to_json())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append(self.path)
        try:
            status, reply = 200, self.server.routes[self.path](body)
        except Exception as error:
            status, reply = 500, {"error": str(error)}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def services():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.routes = [], {"/analyze": analyze, "/anonymize": anonymize}
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        real_analyzer()
        yield server
        server.shutdown()


def test_the_analyzers_url_alone_gives_what_the_library_gives(services):
    rows = [row("plain", "Ana Ruiz"), row("emoji", "Tomas Berg", before="😀 It was ")]
    records = list(score_spans(f"{services.url}/analyze", write_jsonl("two.jsonl", rows)).records())
    for record in records:
        local = output_with("language: en", record.text)
        assert (record.output, tuple(record.spans)) == (local.text, local.spans)
    assert records[1].output == "😀 It was <PERSON> rang about the invoice."


def test_both_services_get_the_files_settings(services):
    settings = CASES + "entities: [CASE, PERSON]\noperators: {PERSON: {type: redact}}\n"
    urls = f"analyzer_url: {services.url}\nanonymizer_url: {services.url}/anonymize"
    served = output_with(settings + urls)
    assert served == output_with(settings)
    assert served.text == "Dr.  wrote from ana@example.org about case <CASE>."
    assert services.seen == ["/analyze", "/anonymize"]


def test_a_service_that_does_both_steps_is_read(services):
    services.routes["/both"] = lambda body: anonymize(
        body | {"analyzer_results": analyze(body | {"language": "en"})}
    )
    (record,) = score_spans(f"{services.url}/both", limit=1).records()
    assert record.output == "<DATE_TIME> <PERSON> rang about the invoice."


def test_the_anonymizers_url_alone_is_refused(services):
    with pytest.raises(spia_eval.InputError, match="finds nothing itself"):
        score_spans(f"{services.url}/anonymize")


@pytest.mark.parametrize(
    "reply", [{}, [[]], [{"entity_type": "PERSON", "start": 0, "end": 999, "score": 1}]]
)
def test_a_reply_that_does_not_fit_the_text_fails_the_document(services, reply):
    services.routes["/analyze"] = lambda _: reply
    assert "not a list of entities" in str(output_with(f"analyzer_url: {services.url}"))
