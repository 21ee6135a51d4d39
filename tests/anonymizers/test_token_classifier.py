import socket
from importlib.util import find_spec

import pytest

import spia_eval
from adversaries.models.token_classifiers import _load
from spia_eval.anonymizers import token_classifier
from spia_eval.documents import Document
from tests.helpers import row, score_spans, write_jsonl

HAS_EXTRA = bool(find_spec("torch") and find_spec("transformers"))


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
def test_names_are_found_in_every_window_of_a_long_text():
    sentence = "😀 the parcel was left by the gate, and Maria Gonzalez came for it. "
    dataset = write_jsonl("long.jsonl", [row("long", "Tobias Lindqvist", before=sentence * 80)])
    (record,) = score_spans("hf:dslim/bert-base-NER", dataset).records()
    found = [record.text[start:end] for start, end in record.spans]
    assert found == ["Maria Gonzalez"] * 80 + ["Tobias Lindqvist"]
    assert record.output.count("<PER>") == 81


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
def test_the_space_that_a_token_starts_with_stays(monkeypatch):
    tokens = [(0, 4, "O"), (4, 8, "B-name"), (8, 13, "E-name"), (13, 14, "S-name"), (14, 17, "O")]
    monkeypatch.setattr(token_classifier, "label_tokens", lambda *_: tokens)
    method = token_classifier.TokenClassifier("any")
    (output,) = method.anonymize([Document("d", "Call Ana Ruiz\nnow")])
    assert (output.text, output.spans) == ("Call <NAME>\nnow", ((5, 13),))


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
def test_a_folder_without_a_model_is_a_clear_error(tmp_path):
    with pytest.raises(spia_eval.InputError, match="does not load"):
        score_spans(f"hf:{tmp_path}")


def tiny_classifier(folder, *tokenizer_files):
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "The", *"abcdefghijklmnopqrstuvwxyz"]
    config = transformers.BertConfig(
        vocab_size=len(words),
        hidden_size=4,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=4,
    )
    transformers.BertForTokenClassification(config).save_pretrained(folder)
    contents = {"vocab.txt": "\n".join(words), "tokenizer_config.json": '{"do_lower_case": false}'}
    for name in tokenizer_files:
        (folder / name).write_text(contents[name])


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
@pytest.mark.parametrize("files", [[], ["vocab.txt"], ["tokenizer_config.json"]])
def test_a_folder_without_its_whole_tokenizer_is_refused_until_it_has_it(tmp_path, files):
    folder = tmp_path / "model"
    tiny_classifier(folder, *files)
    with pytest.raises(spia_eval.InputError, match=r"does not load.*tokenizer"):
        score_spans(f"hf:{folder}")
    tiny_classifier(folder, "vocab.txt", "tokenizer_config.json")
    assert score_spans(f"hf:{folder}").results[0].failed == 0


@pytest.fixture
def hub_cache(tmp_path, monkeypatch):
    from huggingface_hub import constants

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    _load.cache_clear()
    yield tmp_path / "hub"
    _load.cache_clear()


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
def test_a_tokenizer_that_the_cache_lacks_is_fetched(hub_cache):
    from huggingface_hub import snapshot_download

    snapshot_download("dslim/bert-base-NER", allow_patterns=["config.json", "model.safetensors"])
    (result,) = score_spans("hf:dslim/bert-base-NER").results
    assert result.metrics["token_recall"].value == 1


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the hf extra")
def test_a_cached_model_opens_no_connection(hub_cache, monkeypatch):
    import torch
    from safetensors.torch import load_file

    repository, commit = hub_cache / "models--fictional--tiny", "5" * 40
    folder = repository / "snapshots" / commit
    tiny_classifier(folder, "vocab.txt", "tokenizer_config.json")
    # With weights in this older form, transformers looks for newer ones.
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    looked_up = []

    def refuse(host, *_, **__):
        looked_up.append(host)
        raise OSError("No connections in this test.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    assert "method_revision:55555555" in score_spans("hf:fictional/tiny").results[0].signature
    assert not looked_up


@pytest.mark.skipif(HAS_EXTRA, reason="the hf extra is installed")
def test_without_the_extra_it_says_how_to_install_it():
    with pytest.raises(spia_eval.InputError, match=r"\.\[hf\]"):
        score_spans("hf:dslim/bert-base-NER")
