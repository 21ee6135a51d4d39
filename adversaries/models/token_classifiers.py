"""Runs Hugging Face token classifiers over texts of any length. Needs the `hf` extra."""

import logging
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from adversaries.support.cache import digest
from adversaries.support.errors import InputError, describe
from adversaries.text.letters import replace_surrogates

log = logging.getLogger(__name__)

_LONGEST_WINDOW = 4096
_TOKENIZER_SETTINGS = "tokenizer_config.json"


@cache
def _load(name: str) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()
    try:
        if Path(name).is_dir():
            return _read(name, Path(name))
        if _cached(name, "config.json") and _cached(name, _TOKENIZER_SETTINGS):
            # Given a name, transformers may ask the Hub even with `local_files_only`.
            with suppress(OSError, ValueError, TypeError):
                return _read(name, _snapshot(name))
        _fetch(name)
        return _read(name, _snapshot(name))
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"hf:{name} does not load ({describe(error)}). Name a token-classification model on "
            "the Hub, or a folder that holds one with its tokenizer."
        ) from error


def _cached(name: str, file: str) -> object:
    """Its path, another object if the Hub is known not to have it, or else None."""
    from huggingface_hub import try_to_load_from_cache

    return try_to_load_from_cache(name, file)


def _snapshot(name: str) -> Path:
    return Path(str(_cached(name, "config.json"))).parent


def _fetch(name: str) -> None:
    import transformers

    log.warning("Fetching %s from the Hugging Face Hub.", name)
    # Otherwise it asks the Hub, in the background, to convert a model's older weights.
    os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "true")
    transformers.logging.enable_progress_bar()
    transformers.AutoTokenizer.from_pretrained(name)
    transformers.AutoModelForTokenClassification.from_pretrained(name)


def _read(name: str, folder: Path) -> tuple[Any, Any]:
    import transformers

    # A bar is for the download; weights on disk load at once.
    transformers.logging.disable_progress_bar()
    model, report = transformers.AutoModelForTokenClassification.from_pretrained(
        folder, local_files_only=True, output_loading_info=True
    )
    if any("classifier" in key for key in report["missing_keys"]):
        raise InputError(
            f"hf:{name} was not trained to classify tokens, so its labels would be random. "
            "Name a token-classification model."
        )
    tokenizer = transformers.AutoTokenizer.from_pretrained(folder, local_files_only=True)
    # Where files are missing, transformers makes up a tokenizer with no words or no capitals.
    if len(tokenizer) < model.get_input_embeddings().num_embeddings / 2:
        raise ValueError("its tokenizer's files are missing, or belong to another model")
    lowers_a_cased_model = getattr(tokenizer, "do_lower_case", False) and "The" in tokenizer.vocab
    if lowers_a_cased_model and not (folder / _TOKENIZER_SETTINGS).exists():
        raise ValueError(f"its tokenizer's {_TOKENIZER_SETTINGS} is missing")
    return tokenizer, model


def model_revision(name: str) -> str:
    """Changes when the weights do: the Hub's commit, or a hash of a folder's listing."""
    _load(name)
    if Path(name).is_dir():
        files = sorted(file for file in Path(name).iterdir() if file.is_file())
        return digest([[f.name, f.stat().st_size, f.stat().st_mtime_ns] for f in files])[:8]
    return _snapshot(name).name[:8]


def label_tokens(name: str, text: str) -> list[tuple[int, int, str]]:
    """Each token's offsets and label, in order. Where windows disagree, it has both labels."""
    import torch

    tokenizer, model = _load(name)
    positions = getattr(model.config, "max_position_embeddings", _LONGEST_WINDOW + 2)
    width = min(tokenizer.model_max_length, positions - 2, _LONGEST_WINDOW)
    windows = tokenizer(
        replace_surrogates(text),
        truncation=True,
        max_length=width,
        stride=width // 4,
        return_overflowing_tokens=True,
        return_offsets_mapping=True,
    )
    tokens = set()
    for ids, offsets in zip(windows["input_ids"], windows["offset_mapping"], strict=True):
        with torch.inference_mode():
            labels = model(input_ids=torch.tensor([ids])).logits[0].argmax(-1).tolist()
        for (start, end), label in zip(offsets, labels, strict=True):
            if end > start:
                tokens.add((start, end, model.config.id2label[label]))
    return sorted(tokens)
