"""Runs Hugging Face token classifiers over texts of any length. Needs the `hf` extra."""

import logging
from functools import cache
from pathlib import Path
from typing import Any

from adversaries.support.cache import digest
from adversaries.support.errors import InputError, describe
from adversaries.text.letters import replace_surrogates

log = logging.getLogger(__name__)

_LONGEST_WINDOW = 4096


@cache
def _load(name: str) -> tuple[Any, Any]:
    import transformers

    transformers.logging.set_verbosity_error()

    def load(offline: bool) -> tuple[Any, Any]:
        # A bar is for the download; weights on disk load at once.
        bars = transformers.logging
        (bars.disable_progress_bar if offline else bars.enable_progress_bar)()
        model, report = transformers.AutoModelForTokenClassification.from_pretrained(
            name, local_files_only=offline, output_loading_info=True
        )
        if any("classifier" in key for key in report["missing_keys"]):
            raise InputError(
                f"hf:{name} was not trained to classify tokens, so its labels would be random. "
                "Name a token-classification model."
            )
        return transformers.AutoTokenizer.from_pretrained(name, local_files_only=offline), model

    try:
        try:
            return load(offline=True)
        except OSError:
            log.warning("Fetching %s from the Hugging Face Hub.", name)
            return load(offline=False)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"hf:{name} does not load ({describe(error)}). "
            "Name a token-classification model on the Hub, or a folder that holds one."
        ) from error


def model_revision(name: str) -> str:
    """Changes when the weights do: the Hub's commit, or a hash of a folder's listing."""
    _load(name)
    if Path(name).is_dir():
        files = sorted(file for file in Path(name).iterdir() if file.is_file())
        return digest([[f.name, f.stat().st_size, f.stat().st_mtime_ns] for f in files])[:8]
    import transformers

    config = transformers.utils.cached_file(name, "config.json", local_files_only=True)
    return Path(config).parent.name[:8]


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
