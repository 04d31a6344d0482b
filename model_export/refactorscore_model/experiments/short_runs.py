"""Small networks, and a training loop that gives each the same CPU time."""

from __future__ import annotations

import random
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from refactorscore.model.readers import Reader
from refactorscore.model.windows import WINDOW_TOKENS, Window
from refactorscore_model.training.objective import tensors
from refactorscore_model.training.settings import Settings
from refactorscore_model.training.trainer import make_optimizer

_WIDTH = 64
_BATCH = 16
_Item = TypeVar("_Item")


class Scores(NamedTuple):
    windows: NDArray[np.float64]
    tokens: NDArray[np.float64]
    """Of all windows in order."""


class SubtokenNetwork(nn.Module):
    """The paper's neural baselines: they read subtokens alone, and answer as the compact encoder does."""

    def __init__(self, kind: str, vocabulary: int) -> None:
        super().__init__()
        self.subtokens, self.places = nn.Embedding(vocabulary, _WIDTH), nn.Embedding(WINDOW_TOKENS, _WIDTH)
        for embedding in (self.subtokens, self.places):
            nn.init.normal_(embedding.weight, std=0.1)
        self.body: nn.Module
        if kind == "Transformer":
            self.body = nn.TransformerEncoderLayer(
                _WIDTH, 2, 2 * _WIDTH, 0, batch_first=True, norm_first=True
            )
        else:
            self.body = {"LSTM": nn.LSTM, "GRU": nn.GRU}[kind](
                _WIDTH, _WIDTH // 2, batch_first=True, bidirectional=True
            )
        self.window_head, self.token_head = nn.Linear(_WIDTH, 1), nn.Linear(_WIDTH, 1)

    def forward(self, input_ids: Tensor, token_rows: Tensor, **_: Tensor) -> tuple[Tensor, Tensor]:
        real = token_rows >= 0
        states = self.subtokens(input_ids) * real[:, :, None]
        if isinstance(self.body, nn.RNNBase):
            states = self.body(states)[0]
        else:
            states = self.body(states + self.places.weight[: states.shape[1]], src_key_padding_mask=~real)
        pooled = (states * real[:, :, None]).sum(1) / real.sum(1, keepdim=True)
        return self.window_head(pooled)[:, 0], self.token_head(states)


def fit(
    network: nn.Module,
    items: Sequence[_Item],
    loss: Callable[[list[_Item]], Tensor],
    settings: Settings,
    seconds: float,
) -> int:
    """Returns the number of items seen."""
    torch.set_num_threads(1)
    optimizer, chance, seen = make_optimizer(network, settings), random.Random(0), 0
    network.train()
    started = time.process_time()
    while (progress := (time.process_time() - started) / seconds) < 1:
        for group in optimizer.param_groups:
            group["lr"] = settings.learning_rate * (1 - progress)
        optimizer.zero_grad()
        loss(chance.choices(items, k=_BATCH)).backward()  # type: ignore[no-untyped-call]
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimizer.step()
        seen += _BATCH
    network.eval()
    return seen


@torch.no_grad()
def predict(network: nn.Module, reader: Reader, windows: Sequence[Window]) -> Scores:
    whole, tokens = [], []
    for first in range(0, len(windows), _BATCH):
        batch = windows[first : first + _BATCH]
        window_logits, token_logits = network(**tensors(reader, batch))
        whole += window_logits.tolist()
        tokens += [
            row[: len(window.token_ids), 0].numpy() for row, window in zip(token_logits, batch, strict=True)
        ]
    return Scores(np.array(whole), np.concatenate(tokens).astype(np.float64))
