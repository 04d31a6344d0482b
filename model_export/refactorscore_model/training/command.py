"""Train an encoder on mined data."""

from __future__ import annotations

import argparse
import gc
import os
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import torch

from refactorscore.cli.options import positive
from refactorscore.errors import UsageError
from refactorscore.model.bundle import MANIFEST, load_bundle
from refactorscore.text.files import write_atomically
from refactorscore_model.dataset import Shard, open_split
from refactorscore_model.export.compact import starting_from
from refactorscore_model.training.checkpoint import Checkpoint
from refactorscore_model.training.network import Shape
from refactorscore_model.training.samples import Task, load_projects
from refactorscore_model.training.settings import PRETRAINED_SETTINGS, Settings
from refactorscore_model.training.trainer import Budget, start_processes, train
from refactorscore_model.training.vocabulary import learn_vocabulary

_LARGEST_VOCABULARY = 2**16


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that `mine` wrote")
    parser.add_argument("--out", type=Path, required=True, help="the run's folder; run again to resume")
    parser.add_argument(
        "--init",
        metavar="NAME_OR_FOLDER",
        help="start from this bundle, or from this Hugging Face RoBERTa-family encoder",
    )
    parser.add_argument(
        "--minutes", type=float, default=60, help="time budget over all restarts (default: 60)"
    )
    parser.add_argument(
        "--steps", type=int, help="also stop after this many steps, which makes a run repeatable"
    )
    parser.add_argument(
        "--per-shard",
        type=positive,
        default=1000,
        metavar="N",
        help="files to read whole from each of a project's three groups of commits (default: 1000)",
    )
    parser.add_argument("--no-validation", action="store_true", help="skip the three reports during the run")
    parser.add_argument("--device", choices=("cpu", "cuda"), help="default: cuda where it is available")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="cores to use (default: all)")
    for setting in (*fields(Shape), *fields(Settings)):
        with_init = getattr(PRETRAINED_SETTINGS, setting.name, setting.default)
        parser.add_argument(
            f"--{setting.name.replace('_', '-')}",
            type=float if isinstance(setting.default, float) else int,
            metavar="N",
            help=f"default: {setting.default}"
            + f", or {with_init} from Hugging Face" * (with_init != setting.default),
        )


def run(arguments: argparse.Namespace) -> int:
    shape, settings = _choices(arguments)
    shards = open_split(arguments.data, "train")
    validation_shards = [] if arguments.no_validation else open_split(arguments.data, "validation")
    cache = arguments.data / "prepared"
    processes = start_processes(arguments.device)
    with processes.local_main_process_first():
        checkpoint = _resumed(arguments, shape, settings) or _started(
            arguments, shape, settings, shards, cache
        )
        projects, validation = (
            load_projects(each, checkpoint.reader(), cache, arguments.jobs, arguments.per_shard)
            for each in (shards, validation_shards)
        )
    tasks = [sample.task for project in projects for sample in project]
    checkpoint.data = {
        "init": _init_name(arguments),
        "projects": sorted({shard.header.project for shard in shards}),
        "commits": sum(shard.header.commits for shard in shards),
        **{f"{task.name.lower()}_examples": tasks.count(task) for task in Task},
    }
    torch.set_num_threads(arguments.jobs)
    # Millions of windows would otherwise be walked by every collection.
    gc.freeze()
    budget = Budget(arguments.minutes * 60, arguments.steps)
    train(checkpoint, arguments.out, projects, validation, budget, processes)
    place = f"{processes.num_processes} × {processes.device.type}"
    minutes = checkpoint.seconds / 60
    processes.print(f"{checkpoint.steps} steps in {minutes:.1f} minutes on {place}; saved in {arguments.out}")
    processes.end_training()
    return 0


def _is_bundle(init: str | None) -> bool:
    return bool(init and Path(init, MANIFEST).exists())


def _init_name(arguments: argparse.Namespace) -> str | None:
    """A bundle goes by its name, since its folder means nothing on another machine."""
    return load_bundle(Path(arguments.init)).manifest.name if _is_bundle(arguments.init) else arguments.init


def _choices(arguments: argparse.Namespace) -> tuple[Shape, Settings]:
    def given(kind: type) -> dict[str, Any]:
        return {
            each.name: value for each in fields(kind) if (value := getattr(arguments, each.name)) is not None
        }

    if arguments.init and given(Shape):
        raise UsageError("with --init, the pretrained encoder decides the sizes")
    shape = Shape(**given(Shape))
    is_pretrained = arguments.init and not _is_bundle(arguments.init)
    settings = replace(PRETRAINED_SETTINGS if is_pretrained else Settings(), **given(Settings))
    sizes = arguments.minutes, arguments.jobs, settings.files_per_step, *asdict(shape).values()
    if min(sizes) <= 0 or (arguments.steps is not None and arguments.steps <= 0):
        raise UsageError(
            "--minutes, --steps, --jobs, --files-per-step and the encoder's sizes must be above 0"
        )
    if shape.width % shape.heads or not 256 <= shape.vocabulary <= _LARGEST_VOCABULARY:
        raise UsageError(
            f"--width must be a multiple of --heads, and --vocabulary 256 to {_LARGEST_VOCABULARY}"
        )
    return shape, settings


def _resumed(arguments: argparse.Namespace, shape: Shape, settings: Settings) -> Checkpoint | None:
    if not Checkpoint.exists_in(arguments.out):
        return None
    checkpoint = Checkpoint.load(arguments.out)
    init = checkpoint.data["init"]
    started = {"init": init, **({} if init else checkpoint.shape), **checkpoint.settings}
    if started != {
        "init": _init_name(arguments),
        **({} if arguments.init else asdict(shape)),
        **asdict(settings),
    }:
        raise UsageError(f"{arguments.out} was started with other settings: {started}")
    return checkpoint


def _started(
    arguments: argparse.Namespace, shape: Shape, settings: Settings, shards: Sequence[Shard], cache: Path
) -> Checkpoint:
    if _is_bundle(arguments.init):
        return starting_from(load_bundle(Path(arguments.init)), settings)
    if arguments.init:
        # Imported late: transformers takes seconds to load.
        from refactorscore_model.pretrained.loading import starting_point

        return starting_point(arguments.init, settings)
    # Runs on one data set share a vocabulary, and so their prepared windows.
    path = cache / f"tokenizer-{shape.vocabulary}.json"
    if not path.exists():
        cache.mkdir(exist_ok=True)
        write_atomically(path, learn_vocabulary(shards, shape.vocabulary).encode())
    return Checkpoint(asdict(settings), asdict(shape), path.read_text(encoding="utf-8"))
