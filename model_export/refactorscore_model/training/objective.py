"""Draws batches of files and computes the loss on them."""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window, token_rows
from refactorscore_model.training.samples import LabelledWindow, Mark, Sample, Task
from refactorscore_model.training.size_bias import log_size

_WINDOWS_PER_PASS = 24
_RANKING_WEIGHT = 0.5
_TOKEN_WEIGHT = 2.0
_WINDOW_WEIGHT = 0.3
_SPLIT_WEIGHT = 0.2
_SUBTOKENS_PER_LINE = 12


@dataclass(frozen=True)
class Draw:
    """Windows of one file, each with the number of the file's windows that it stands for."""

    sample: Sample
    windows: list[LabelledWindow]
    weights: list[float]


def draw(sample: Sample, chance: random.Random, changed: int, unchanged: int) -> Draw:
    if sample.task is Task.FUNCTION:
        return _draw_functions(sample, chance, unchanged + 1)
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


def _draw_functions(sample: Sample, chance: random.Random, others: int) -> Draw:
    functions: list[list[LabelledWindow]] = []
    for window in sample.unchanged:
        if window.marks[0] & Mark.OPENS_FUNCTION.value:
            functions.append([])
        functions[-1].append(window)
    chosen = chance.sample(functions, min(others, len(functions)))
    windows = [window for function in chosen for window in function]
    weights = [1.0] * len(sample.changed) + [sample.unchanged_total / len(chosen) for _ in windows]
    return Draw(sample, [*sample.changed, *windows], weights)


@dataclass(frozen=True)
class FileOutput:
    """The model's answer for one draw. All but `window_logits` have one entry a row."""

    window_logits: Tensor
    row_logits: Tensor
    marks: Tensor
    weights: Tensor
    subtokens: Tensor

    def marked(self, mark: Mark) -> Tensor:
        return self.marks & mark.value > 0

    def pair_margins(self, only_code: bool) -> tuple[Tensor, Tensor]:
        """By how much each changed row outranks each unchanged one, with weights that sum to 1."""
        counted = self.marked(Mark.CODE) | (not only_code)
        changed, unchanged = self.marked(Mark.CHANGED) & counted, ~self.marked(Mark.CHANGED) & counted
        weights = self.weights[changed, None] * self.weights[unchanged]
        return self.row_logits[changed, None] - self.row_logits[unchanged], weights / weights.sum()

    def log_counts(self) -> Tensor:
        """For each function of a draw, about the count that the grade takes from the model."""
        lengths = (self.subtokens / _SUBTOKENS_PER_LINE).clamp(min=1) * self.marked(Mark.CODE)
        function = self.marked(Mark.OPENS_FUNCTION).cumsum(0) - 1
        counts = lengths.new_full((int(function[-1]) + 1,), 1e-4)
        return counts.index_add(0, function, self.row_logits.sigmoid() * lengths).log()


def split_margins(outputs: Sequence[FileOutput]) -> Tensor:
    """By how much each function that was split outranks each that was not, whichever files they are in."""
    counts = [each.log_counts() for each in outputs if each.marked(Mark.OPENS_FUNCTION).any()]
    if not counts:
        return outputs[0].row_logits[:0]
    return (
        torch.stack([each[0] for each in counts])[:, None] - torch.cat([each[1:] for each in counts])
    ).flatten()


class Objective(nn.Module):
    """The paper's joint loss, L_RP + L_RSP, plus ranking losses within each file and between functions."""

    def __init__(self, encoder: nn.Module, reader: Reader, size_slopes: Sequence[float]) -> None:
        super().__init__()
        self.encoder = encoder
        self.reader = reader
        self.size_slopes = nn.Buffer(torch.tensor(size_slopes, dtype=torch.float))

    def forward(self, draws: Sequence[Draw]) -> Tensor:
        outputs = self.predict(draws)
        losses = [self._loss(*each) for each in zip(draws, outputs, strict=True)]
        split = functional.softplus(-split_margins(outputs))
        return torch.stack(losses).mean() + _SPLIT_WEIGHT * split.sum() / max(len(split), 1)

    def _loss(self, drawn: Draw, output: FileOutput) -> Tensor:
        cross_entropy = functional.binary_cross_entropy_with_logits
        size_bias = self.size_slopes * log_size(drawn.sample)
        pairs = (output.pair_margins(only_code) for only_code in (False, True))
        ranking = sum((functional.softplus(-margins) * weights).sum() for margins, weights in pairs)
        tokens = cross_entropy(
            output.row_logits + size_bias[drawn.sample.task],
            output.marked(Mark.CHANGED).float(),
            output.weights / output.weights.sum(),
            reduction="sum",
        )
        windows = cross_entropy(
            output.window_logits + size_bias[-1],
            tokens.new_tensor([float(window.is_changed) for window in drawn.windows]),
            tokens.new_tensor(drawn.weights) / sum(drawn.weights),
            reduction="sum",
        )
        # Nothing asks the window head about a function by itself.
        window_weight = _WINDOW_WEIGHT * (drawn.sample.task is not Task.FUNCTION)
        return _RANKING_WEIGHT * ranking + _TOKEN_WEIGHT * tokens + window_weight * windows

    def predict(self, draws: Sequence[Draw]) -> list[FileOutput]:
        answers = iter(self._run([labelled.window for each in draws for labelled in each.windows]))
        outputs = []
        for each in draws:
            window_logits, row_logits = zip(*(next(answers) for _ in each.windows), strict=True)
            logits = torch.cat(row_logits)[:, each.sample.task.head]
            marks = torch.from_numpy(np.concatenate([window.marks for window in each.windows]))
            weights = np.repeat(each.weights, [len(window.marks) for window in each.windows])
            subtokens = np.concatenate([labelled.window.row_lengths for labelled in each.windows])
            rows = marks.to(logits.device), logits.new_tensor(weights), logits.new_tensor(subtokens)
            outputs.append(FileOutput(torch.stack(window_logits), logits, *rows))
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
