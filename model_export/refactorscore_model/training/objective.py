"""Draws batches of files and computes the loss on them."""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window, token_rows
from refactorscore_model.training.samples import LabelledWindow, Mark, Sample

_WINDOWS_PER_PASS = 24
_TYPICAL_ROWS = 400
_RANKING_WEIGHT = 0.5
_TOKEN_WEIGHT = 2.0
_WINDOW_WEIGHT = 0.3


@dataclass(frozen=True)
class Draw:
    """Windows of one file, each with the number of the file's windows that it stands for."""

    sample: Sample
    windows: list[LabelledWindow]
    weights: list[float]


def draw(sample: Sample, chance: random.Random, changed: int, unchanged: int) -> Draw:
    windows: list[LabelledWindow] = []
    weights: list[float] = []
    for pool, wanted, total in (
        (sample.changed, changed, sample.changed_total),
        (sample.unchanged, unchanged, sample.unchanged_total),
    ):
        chosen = chance.sample(pool, min(wanted, len(pool)))
        windows += chosen
        weights += [total / len(chosen) for _ in chosen]
    return Draw(sample, windows, weights)


@dataclass(frozen=True)
class FileOutput:
    """The model's answer for one draw. All but `window_logits` have one entry a row."""

    window_logits: Tensor
    row_logits: Tensor
    marks: Tensor
    weights: Tensor

    def marked(self, mark: Mark) -> Tensor:
        return self.marks & mark.value > 0

    def pair_margins(self, only_code: bool) -> tuple[Tensor, Tensor]:
        """By how much each changed row outranks each unchanged one, with weights that sum to 1."""
        counted = self.marked(Mark.CODE) | (not only_code)
        changed, unchanged = self.marked(Mark.CHANGED) & counted, ~self.marked(Mark.CHANGED) & counted
        weights = self.weights[changed, None] * self.weights[unchanged]
        return self.row_logits[changed, None] - self.row_logits[unchanged], weights / weights.sum()


class Objective(nn.Module):
    """The paper's joint loss, L_RP + L_RSP, plus a ranking loss within each file."""

    def __init__(self, encoder: nn.Module, reader: Reader) -> None:
        super().__init__()
        self.encoder = encoder
        self.reader = reader
        # Every mined file has a change, so a line of a small file is likelier to be in it. These slopes
        # absorb that during training and are then dropped, so that the model does not learn "small is bad".
        self.size_slopes = nn.Parameter(torch.full((3,), -0.7))

    def forward(self, draws: Sequence[Draw]) -> Tensor:
        losses = [self._loss(*each) for each in zip(draws, self.predict(draws), strict=True)]
        return torch.stack(losses).mean()

    def _loss(self, drawn: Draw, output: FileOutput) -> Tensor:
        cross_entropy = functional.binary_cross_entropy_with_logits
        size_bias = self.size_slopes * math.log(drawn.sample.rows_total / _TYPICAL_ROWS)
        pairs = (output.pair_margins(only_code) for only_code in (False, True))
        ranking = sum((functional.softplus(-margins) * weights).sum() for margins, weights in pairs)
        tokens = cross_entropy(
            output.row_logits + size_bias[drawn.sample.head],
            output.marked(Mark.CHANGED).float(),
            output.weights / output.weights.sum(),
            reduction="sum",
        )
        windows = cross_entropy(
            output.window_logits + size_bias[2],
            tokens.new_tensor([float(window.is_changed) for window in drawn.windows]),
            tokens.new_tensor(drawn.weights) / sum(drawn.weights),
            reduction="sum",
        )
        return _RANKING_WEIGHT * ranking + _TOKEN_WEIGHT * tokens + _WINDOW_WEIGHT * windows

    def predict(self, draws: Sequence[Draw]) -> list[FileOutput]:
        answers = iter(self._run([labelled.window for each in draws for labelled in each.windows]))
        outputs = []
        for each in draws:
            window_logits, row_logits = zip(*(next(answers) for _ in each.windows), strict=True)
            logits = torch.cat(row_logits)[:, each.sample.head]
            marks = torch.from_numpy(np.concatenate([window.marks for window in each.windows]))
            weights = np.repeat(each.weights, [len(window.marks) for window in each.windows])
            outputs.append(
                FileOutput(
                    torch.stack(window_logits), logits, marks.to(logits.device), logits.new_tensor(weights)
                )
            )
        return outputs

    def _run(self, windows: Sequence[Window]) -> list[tuple[Tensor, Tensor]]:
        """Each window's logit and its rows' mean subtoken logits. Windows of like size share a pass."""
        device = self.size_slopes.device
        order = sorted(range(len(windows)), key=lambda index: len(windows[index].row_lengths))
        answers: dict[int, tuple[Tensor, Tensor]] = {}
        for first in range(0, len(order), _WINDOWS_PER_PASS):
            places = order[first : first + _WINDOWS_PER_PASS]
            chosen = [windows[index] for index in places]
            window_logits, token_logits = self.encoder(**tensors(self.reader, chosen, device))
            rows = torch.from_numpy(token_rows(chosen)).to(device)
            row_logits = _mean_by_row(token_logits, rows, [len(window.row_lengths) for window in chosen])
            answers.update(zip(places, zip(window_logits.unbind(), row_logits, strict=True), strict=True))
        return [answers[index] for index in range(len(windows))]


def tensors(
    reader: Reader, windows: Sequence[Window], device: torch.device | str = "cpu"
) -> dict[str, Tensor]:
    return {name: torch.from_numpy(array).to(device) for name, array in reader.batch(windows).items()}


def _mean_by_row(token_logits: Tensor, token_rows: Tensor, row_counts: list[int]) -> tuple[Tensor, ...]:
    real = token_rows >= 0
    first_rows = token_rows.new_tensor([0, *row_counts[:-1]]).cumsum(0)
    rows = (token_rows + first_rows[:, None])[real]
    sums = token_logits.new_zeros(sum(row_counts), 2).index_add(0, rows, token_logits[real])
    return torch.split(sums / rows.bincount()[:, None], row_counts)
