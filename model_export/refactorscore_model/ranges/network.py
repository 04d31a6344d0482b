"""The ranker: a small network that scores each candidate by itself, trained on whole lists."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from refactorscore.model.ranges.features import EVIDENCE_COLUMNS
from refactorscore.model.ranges.ranker import MATCHING_OVERLAP
from refactorscore_model.export.graphs import quietly, serialised
from refactorscore_model.ranges.lists import CandidateList

_LISTS_PER_STEP = 32
_MOST_OTHERS = 150
_NEAR = 0.5
_SHARPNESS = 8
"""How much more an exact range counts than one that only matches."""


@dataclass(frozen=True)
class RankerSettings:
    seed: int = 0
    passes: int = 10
    width: int = 96
    learning_rate: float = 0.003
    weight_decay: float = 0.1
    dropout: float = 0.2
    blind_share: float = 0.25
    """The share of lists that are shown without the encoder's columns, so that it also ranks without them."""


class RangeNetwork(nn.Module):
    def __init__(self, sample: Tensor, settings: RankerSettings) -> None:
        super().__init__()
        self.centre, self.spread = nn.Buffer(sample.mean(0)), nn.Buffer(sample.std(0, correction=0) + 0.2)
        self.layers = nn.Sequential(
            *(nn.Linear(sample.shape[1], settings.width), nn.ReLU(), nn.Dropout(settings.dropout)),
            *(nn.Linear(settings.width, settings.width // 2), nn.ReLU()),
            nn.Linear(settings.width // 2, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.layers((features - self.centre) / self.spread)[:, 0]
        return logits


def train_network(lists: Sequence[CandidateList], settings: RankerSettings) -> RangeNetwork:
    torch.manual_seed(settings.seed)
    chance, generator = random.Random(settings.seed), np.random.default_rng(settings.seed)
    sample = np.stack([each.features[chance.randrange(len(each.features))] for each in lists])
    network = RangeNetwork(torch.from_numpy(sample).float(), settings).train()
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay)
    order = [each for _ in range(settings.passes) for each in chance.sample(lists, len(lists))]
    firsts = range(0, len(order), _LISTS_PER_STEP)
    for step, first in enumerate(firsts):
        optimizer.param_groups[0]["lr"] = settings.learning_rate * min(
            (step + 1) / 50, 1 - step / len(firsts)
        )
        drawn = [
            _draw(each, generator, settings.blind_share) for each in order[first : first + _LISTS_PER_STEP]
        ]
        optimizer.zero_grad()
        _loss(network, drawn).backward()  # type: ignore[no-untyped-call]
        optimizer.step()
    return network.eval()


def to_onnx(network: RangeNetwork) -> bytes:
    with quietly():
        program = torch.onnx.export(
            network,
            (torch.zeros(2, len(network.centre)),),
            input_names=["features"],
            output_names=["logits"],
            dynamic_shapes=({0: torch.export.Dim("candidates")},),
            verbose=False,
        )
    assert program is not None
    return serialised(program.model_proto)


def _draw(candidates: CandidateList, generator: np.random.Generator, blind_share: float) -> list[Tensor]:
    """The features, log weights and log targets of the candidates near the real range and of some others."""
    is_near = candidates.overlaps >= _NEAR
    share = min(_MOST_OTHERS / len(is_near), 1)
    kept = is_near | (generator.random(len(is_near)) < share)
    features, agreement = candidates.features[kept].astype(np.float32), candidates.overlaps[kept]
    if generator.random() < blind_share:
        features[:, -EVIDENCE_COLUMNS:] = 0
    weights = np.where(is_near[kept], 0, -np.log(share))
    targets = np.where(agreement >= MATCHING_OVERLAP, _SHARPNESS * (agreement - 1), -1e4)
    return [torch.from_numpy(each).float() for each in (features, weights, targets)]


def _loss(network: RangeNetwork, drawn: Sequence[Sequence[Tensor]]) -> Tensor:
    features, weights, targets = zip(*drawn, strict=True)
    logits = (network(torch.cat(features)) + torch.cat(weights)).split([len(each) for each in weights])
    padded, wanted = (nn.utils.rnn.pad_sequence(list(each), True, -1e4) for each in (logits, targets))
    return nn.functional.cross_entropy(padded, wanted.softmax(1))
