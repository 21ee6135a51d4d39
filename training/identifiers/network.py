"""The tagger's network: the lower layers of a multilingual MiniLM, with a pruned vocabulary."""

import gzip
import json
import tempfile
from pathlib import Path

import regex
import torch
from huggingface_hub import hf_hub_download
from onnxruntime.quantization import quantize_dynamic
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from adversaries.identifiers.tagger import STAGES, TAGS
from adversaries.identifiers.tokens import SHAPES, WORD_START

_BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
_REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
_FIRST_LAYERS, _LAYERS, _WIDTH, _HEADS = 2, 6, 384, 12
# In the order of tokens.START, END, UNKNOWN and HIDDEN.
_SPECIAL = ("<s>", "</s>", "<unk>", "<mask>")
# Single characters of every script are kept, so that any word can be spelt.
_KEPT = regex.compile(rf"{WORD_START}?(?:\p{{Latin}}+|\d+|\S)")
_KEPT_IF_FREQUENT, _FREQUENT = regex.compile(rf"{WORD_START}?[\p{{Cyrillic}}\p{{Hangul}}]+"), -12.5


def kept_pieces() -> list[tuple[int, str, float]]:
    """Each with its row in the base model and its log probability."""
    listed = json.loads(_download("tokenizer.json").read_bytes())["model"]["vocab"]
    pieces = [(row, piece, score) for row, (piece, score) in enumerate(listed)]
    special = [next(each for each in pieces if each[1] == name) for name in _SPECIAL]
    return special + [
        (row, piece, score)
        for row, piece, score in pieces
        if piece.split() == [piece]
        and (_KEPT.fullmatch(piece) or (score > _FREQUENT and _KEPT_IF_FREQUENT.fullmatch(piece)))
    ]


def write_vocabulary(path: Path) -> None:
    lines = "".join(f"{piece}\t{score:.2f}\n" for _, piece, score in kept_pieces())
    path.write_bytes(gzip.compress(lines.encode(), mtime=0))


class Embeddings(nn.Module):
    """Frozen, at four bits a number. Training sees them so, and makes up for the rounding."""

    def __init__(self, table: torch.Tensor) -> None:
        super().__init__()
        mean = table.mean(0)
        # The step that rounds a normal distribution to 16 levels with the least error.
        step = 0.335 * (table - mean).std(1, keepdim=True)
        levels = ((table - mean) / step + 7.5).round().clamp(0, 15).to(torch.uint8)
        self.register_buffer("packed", levels[:, : _WIDTH // 2] * 16 + levels[:, _WIDTH // 2 :])
        self.register_buffer("step", step)
        self.register_buffer("mean", mean)

    def forward(self, pieces: torch.Tensor) -> torch.Tensor:
        packed = self.packed[pieces].float()
        high = (packed / 16).floor()
        return (torch.cat([high, packed - 16 * high], -1) - 7.5) * self.step[pieces] + self.mean


class Layer(nn.Module):
    def __init__(self, base: dict[str, torch.Tensor], prefix: str) -> None:
        super().__init__()

        def loaded(module: nn.Module, *names: str) -> nn.Module:
            for part, value in module.named_parameters():
                value.data = torch.cat([base[f"{prefix}.{name}.{part}"] for name in names])
            return module

        projections = (f"attention.self.{name}" for name in ("query", "key", "value"))
        self.attend = loaded(nn.Linear(_WIDTH, 3 * _WIDTH), *projections)
        self.mix = loaded(nn.Linear(_WIDTH, _WIDTH), "attention.output.dense")
        self.first_norm = loaded(nn.LayerNorm(_WIDTH, 1e-12), "attention.output.LayerNorm")
        self.widen = loaded(nn.Linear(_WIDTH, 4 * _WIDTH), "intermediate.dense")
        self.narrow = loaded(nn.Linear(4 * _WIDTH, _WIDTH), "output.dense")
        self.second_norm = loaded(nn.LayerNorm(_WIDTH, 1e-12), "output.LayerNorm")

    def forward(self, states: torch.Tensor, mask: torch.Tensor | None) -> torch.Tensor:
        heads = self.attend(states).unflatten(-1, (3 * _HEADS, -1)).transpose(1, 2)
        attended = functional.scaled_dot_product_attention(*heads.split(_HEADS, 1), mask)
        states = self.first_norm(states + self.mix(attended.transpose(1, 2).flatten(2)))
        return self.second_norm(states + self.narrow(functional.gelu(self.widen(states))))


class Stage(nn.Module):
    """Some layers, and the tags that can be read off after them."""

    def __init__(self, base: dict[str, torch.Tensor], layers: range) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(base, f"encoder.layer.{at}") for at in layers)
        self.head = nn.Linear(_WIDTH, len(TAGS))

    def forward(
        self, states: torch.Tensor, mask: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        for layer in self.layers:
            states = layer(states, mask)
        return states, self.head(states).log_softmax(-1)


class FirstStage(nn.Module):
    def __init__(self, base: dict[str, torch.Tensor]) -> None:
        super().__init__()
        rows = [row for row, _, _ in kept_pieces()]
        self.pieces = Embeddings(base["embeddings.word_embeddings.weight"][rows])
        self.register_buffer("positions", base["embeddings.position_embeddings.weight"])
        first_segment = base["embeddings.token_type_embeddings.weight"][0]
        self.shapes = nn.Embedding.from_pretrained(first_segment.repeat(SHAPES, 1), freeze=False)
        self.norm = nn.LayerNorm(_WIDTH, 1e-12)
        for part, value in self.norm.named_parameters():
            value.data = base[f"embeddings.LayerNorm.{part}"]
        self.stage = Stage(base, range(_FIRST_LAYERS))

    def forward(
        self, pieces: torch.Tensor, shapes: torch.Tensor, mask: torch.Tensor | None = None
    ) -> tuple[torch.Tensor, torch.Tensor]:
        positions = self.positions[torch.arange(pieces.shape[1]).clamp(max=511)]
        states = self.norm(self.pieces(pieces) + self.shapes(shapes) + positions)
        return self.stage(functional.dropout(states, 0.1, self.training), mask)


class Network(nn.Module):
    """In two stages, since the first is enough for a window that leaves no doubt."""

    def __init__(self) -> None:
        super().__init__()
        base = load_file(_download("model.safetensors"))
        self.first, self.second = FirstStage(base), Stage(base, range(_FIRST_LAYERS, _LAYERS))

    def forward(
        self, pieces: torch.Tensor, shapes: torch.Tensor, mask: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        states, early = self.first(pieces, shapes, mask)
        return early, self.second(states, mask)[1]


def export(network: Network, folder: Path) -> None:
    ids = torch.zeros((1, 9), dtype=torch.int64)
    _export(network.first, {"pieces": ids, "shapes": ids.clone()}, folder / STAGES[0])
    _export(network.second, {"states": torch.zeros((1, 9, _WIDTH))}, folder / STAGES[1])


def _export(stage: nn.Module, example: dict[str, torch.Tensor], path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        full = Path(folder) / "full.onnx"
        torch.onnx.export(
            stage.eval(),
            tuple(example.values()),
            full,
            input_names=list(example),
            dynamic_axes={name: {1: "length"} for name in example},
            opset_version=17,
            dynamo=False,
        )
        # With seven bits the sums cannot saturate, which they otherwise do on some processors.
        quantize_dynamic(full, path, ["MatMul"], per_channel=True, reduce_range=True)


def _download(name: str) -> Path:
    return Path(hf_hub_download(_BASE, name, revision=_REVISION))
