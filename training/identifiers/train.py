"""Trains the identifier tagger on one core, and writes it into the package.

    python -m training.identifiers.train CHECKPOINT [--tokens N] [--rate R] [--seed S]

Needs SPIA_EVAL_DATA with `identifiers/`. A checkpoint that exists is trained further.
"""

import argparse
import os
import random
import time
from collections.abc import Iterator
from pathlib import Path

import torch
from torch.nn.functional import nll_loss
from torch.nn.utils.rnn import pad_sequence

from adversaries import identifiers
from adversaries.identifiers.tokens import VOCABULARY
from training.identifiers.examples import NO_LOSS, Example, draw_examples
from training.identifiers.network import Network, export, write_vocabulary

# In tokens. Each round draws new values for the slots.
_ROUND, _BATCH = 100_000, 640
_WARM_UP = 0.03


def batches(examples: list[Example], rng: random.Random) -> Iterator[list[torch.Tensor]]:
    """Windows of like length go together, so that little is padding."""
    groups: list[list[Example]] = [[]]
    for example in sorted(examples, key=lambda each: len(each.pieces) + 4 * rng.random()):
        if (len(groups[-1]) + 0.5) * len(example.pieces) > _BATCH:
            groups.append([])
        groups[-1].append(example)
    for group in rng.sample(groups, len(groups)):
        yield [
            pad_sequence(list(map(torch.tensor, column)), True, padding)
            for column, padding in zip(zip(*group, strict=True), (-1, 0, NO_LOSS), strict=True)
        ]


def train(network: Network, checkpoint: Path, tokens: int, rate: float, seed: int) -> None:
    rng, data = random.Random(seed), Path(os.environ["SPIA_EVAL_DATA"])
    pretrained, new = [], []
    for name, values in network.named_parameters():
        (new if ".shapes." in name or ".head." in name else pretrained).append(values)
    optimizer = torch.optim.AdamW([{"params": pretrained}, {"params": new}], fused=True)
    seen = 0
    while seen < tokens:
        losses = []
        for pieces, shapes, tags in batches(draw_examples(data, _ROUND, rng), rng):
            seen += int((pieces >= 0).sum())
            share = max(0, min(seen / tokens / _WARM_UP, 1, 1.4 * (1 - seen / tokens)))
            for group, factor in zip(optimizer.param_groups, (1, 6), strict=True):
                group["lr"] = rate * share * factor
            scores = network(pieces.clamp(min=0), shapes, (pieces >= 0)[:, None, None])
            early, loss = (nll_loss(each.flatten(0, 1), tags.flatten()) for each in scores)
            (loss + 0.4 * early).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
        torch.save(network.state_dict(), checkpoint)
        mean = sum(losses) / len(losses)
        print(f"{seen:,} tokens, loss {mean:.4f}, {time.process_time():.0f} s", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("--tokens", type=int, default=2_700_000)
    parser.add_argument("--rate", type=float, default=1.1e-4)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    folder = Path(identifiers.__file__).parent / "data"
    write_vocabulary(folder / VOCABULARY)
    network = Network()
    if options.checkpoint.exists():
        network.load_state_dict(torch.load(options.checkpoint))
    train(network, options.checkpoint, options.tokens, options.rate, options.seed)
    export(network, folder)


if __name__ == "__main__":
    main()
