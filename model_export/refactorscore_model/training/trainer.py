"""The training loop, in one process or in several under accelerate."""

from __future__ import annotations

import os
import random
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from refactorscore.errors import UsageError
from refactorscore_model.training.checkpoint import Checkpoint
from refactorscore_model.training.objective import Draw, Objective, draw, split_margins
from refactorscore_model.training.samples import Sample, Task
from refactorscore_model.training.settings import Settings
from refactorscore_model.training.size_bias import size_slopes

_WARM_UP_STEPS = 100
_SECONDS_BETWEEN_SAVES = 60
_REPORTS = 3
_VALIDATION_FILES_PER_PROJECT = 80
_FILES_PER_PASS = 50
_PROJECT_BALANCE = 0.6
_LEAST_SHARE = 1e-9

Projects = Sequence[Sequence[Sample]]


@dataclass(frozen=True)
class Budget:
    seconds: float
    steps: int | None

    def progress(self, checkpoint: Checkpoint) -> float:
        """A step count makes the schedule, and so the weights, repeatable; time alone cannot."""
        return checkpoint.steps / self.steps if self.steps else checkpoint.seconds / self.seconds

    def is_spent(self, checkpoint: Checkpoint) -> bool:
        return self.progress(checkpoint) >= 1 or checkpoint.seconds >= self.seconds


class SamplePool:
    """The samples of one task. Large projects count for less than their size, so that none sets the style."""

    def __init__(self, projects: Projects, task: Task) -> None:
        groups = [[sample for sample in project if sample.task is task] for project in projects]
        self.samples = [sample for group in groups for sample in group]
        self._cumulative = list(
            accumulate(len(group) ** (_PROJECT_BALANCE - 1) for group in groups for _ in group)
        )

    def choose(self, chance: random.Random) -> Sample:
        return chance.choices(self.samples, cum_weights=self._cumulative)[0]


def start_processes(device: str | None) -> Accelerator:
    if device == "cuda" and not torch.cuda.is_available():
        raise UsageError("--device cuda: PyTorch finds no GPU")
    if device == "cpu":
        # Otherwise each process would wait for the others on a GPU of its own, which may not exist.
        os.environ["CUDA_VISIBLE_DEVICES"] = ""
    on_cpu = device == "cpu" or not torch.cuda.is_available()
    return Accelerator(
        cpu=on_cpu, kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)]
    )


def train(
    checkpoint: Checkpoint,
    run: Path | None,
    projects: Projects,
    validation: Projects,
    budget: Budget,
    processes: Accelerator,
) -> None:
    """Updates `checkpoint`, and saves it in `run` as it goes."""
    settings = Settings(**checkpoint.settings)
    torch.manual_seed(settings.seed)
    slopes = size_slopes([sample for project in projects for sample in project])
    objective = Objective(checkpoint.encoder(), checkpoint.reader(), slopes).to(processes.device).train()
    optimizer = make_optimizer(objective, settings)
    if checkpoint.optimizer:
        optimizer.load_state_dict(checkpoint.optimizer)
    shared, optimizer = processes.prepare(objective, optimizer)
    pools = [SamplePool(projects, task) for task in Task]
    reports, saved_at = int(budget.progress(checkpoint) * _REPORTS), checkpoint.seconds
    while not budget.is_spent(checkpoint):
        started = time.monotonic()
        # Seeding each step makes a resumed run draw what an unbroken one would.
        chance = random.Random(f"{settings.seed} {checkpoint.steps} {processes.process_index}")
        torch.manual_seed(chance.getrandbits(63))
        rate = min((checkpoint.steps + 1) / _WARM_UP_STEPS, 1) * (1 - budget.progress(checkpoint))
        for group in optimizer.param_groups:
            group["lr"] = settings.learning_rate * rate
        optimizer.zero_grad()
        processes.backward(shared(_batch(pools, settings, chance)))
        processes.clip_grad_norm_(objective.parameters(), 1)
        optimizer.step()
        checkpoint.steps += 1
        # All processes must agree on the time, or they would stop at different steps.
        took = torch.tensor(time.monotonic() - started, device=processes.device)
        checkpoint.seconds += float(processes.reduce(took, "mean"))
        if budget.is_spent(checkpoint) or checkpoint.seconds - saved_at > _SECONDS_BETWEEN_SAVES:
            checkpoint.weights, checkpoint.optimizer = objective.encoder.state_dict(), optimizer.state_dict()
            checkpoint.size_slopes, saved_at = objective.size_slopes.detach(), checkpoint.seconds
            if run and processes.is_local_main_process:
                checkpoint.save(run)
        if (due := int(budget.progress(checkpoint) * _REPORTS)) > reports:
            reports = due
            if validation and processes.is_main_process:
                figures = ", ".join(f"{name} {auc:.3f}" for name, auc in sampled_auc(objective, validation))
                progress = f"step {checkpoint.steps}, {checkpoint.seconds / 60:.1f} min"
                print(
                    f"{progress}; validation AUC on sampled windows: {figures}", file=sys.stderr, flush=True
                )


def _batch(pools: Sequence[SamplePool], settings: Settings, chance: random.Random) -> list[Draw]:
    """A task without samples leaves its share to the others."""
    shares = settings.extract_share, settings.function_share
    weights = [
        max(share, _LEAST_SHARE) * bool(pool.samples)
        for share, pool in zip((1 - sum(shares), *shares), pools, strict=True)
    ]
    samples = [pool.choose(chance) for pool in chance.choices(pools, weights, k=settings.files_per_step)]
    return [draw(sample, chance, changed=2, unchanged=2) for sample in samples]


def make_optimizer(module: torch.nn.Module, settings: Settings) -> torch.optim.Optimizer:
    decayed: list[torch.Tensor] = []
    free: list[torch.Tensor] = []
    for name, parameter in module.named_parameters():
        (decayed if parameter.dim() > 1 and "distance_bias" not in name else free).append(parameter)
    groups: list[dict[str, Any]] = [{"params": decayed}, {"params": free, "weight_decay": 0}]
    return torch.optim.AdamW(
        groups, settings.learning_rate, (0.9, 0.99), weight_decay=settings.weight_decay, fused=True
    )


def sampled_auc(objective: Objective, projects: Projects) -> Iterator[tuple[str, float]]:
    """Estimates the editor protocol's figures from some windows of each file."""
    chance = random.Random(0)
    objective.eval()
    for task in Task:
        head = task.name.lower()
        groups = ([sample for sample in project if sample.task is task] for project in projects)
        draws = [
            draw(sample, chance, 3, 5)
            for group in groups
            for sample in chance.sample(group, min(len(group), _VALIDATION_FILES_PER_PROJECT))
        ]
        with torch.no_grad():
            outputs = [
                output
                for first in range(0, len(draws), _FILES_PER_PASS)
                for output in objective.predict(draws[first : first + _FILES_PER_PASS])
            ]
        for name, only_code in ((head, False), (f"{head} on code", True)):
            pairs = (output.pair_margins(only_code) for output in outputs)
            if areas := [float(weights[margins > 0].sum()) for margins, weights in pairs if margins.numel()]:
                yield name, fmean(areas)
        if outputs and len(margins := split_margins(outputs)):
            yield "which function", float((margins > 0).float().mean())
    objective.train()
