"""Train a LoRA adapter."""

from __future__ import annotations

import argparse
import json
import math
import random
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import torch
from peft import (
    LoraConfig,
    get_peft_model,
    get_peft_model_state_dict,
    prepare_model_for_kbit_training,
    set_peft_model_state_dict,
)
from safetensors.torch import save

from refactorscore.errors import UsageError
from refactorscore.llm.adapter import MANIFEST, AdapterManifest
from refactorscore.llm.backend import Style, Task
from refactorscore.llm.local import SMALL_MODEL
from refactorscore.llm.worker.causal import CausalModel
from refactorscore.text.files import write_atomically
from refactorscore_model.adapters.records import Record, read_records

_STATE = "training.pt"
_SECONDS_BETWEEN_SAVES = 120
_WARM_UP_STEPS = 10
_NAMING_SHARE = 0.8
_CLASS_BALANCE = 0.6


@dataclass(frozen=True)
class Preset:
    base: str
    style: Style
    rank: int
    alpha: int
    dropout: float
    learning_rate: float
    longest: int
    """Tokens in a question and its answer."""
    epochs: int
    records_per_step: int
    upper_share: float
    """Of the layers, those that get an adapter. The backward pass stops below them."""


PRESETS = {
    "cpu": Preset(SMALL_MODEL, Style.BRIEF, 16, 32, 0.0, 8e-4, 448, 2, 6, 0.5),
    "paper": Preset("codellama/CodeLlama-7b-Instruct-hf", Style.PAPER, 64, 16, 0.05, 1e-4, 6000, 2, 16, 1.0),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", type=Task, choices=list(Task))
    parser.add_argument("data", type=Path, help="the folder that `adapter-data` wrote")
    parser.add_argument("--out", type=Path, required=True, help="the adapter's folder; run again to resume")
    parser.add_argument(
        "--preset",
        choices=list(PRESETS),
        default="cpu",
        help="cpu (default): brief answers from a small model",
    )
    parser.add_argument("--base", metavar="NAME_OR_FOLDER", help="the causal model (default: the preset's)")
    parser.add_argument("--minutes", type=float, default=math.inf, help="stop before the preset's two epochs")
    parser.add_argument("--jobs", type=int, help="cores to use (default: all)")


def run(arguments: argparse.Namespace) -> int:
    if arguments.minutes <= 0 or (arguments.jobs or 1) < 0:
        raise UsageError("--minutes and --jobs must be above 0")
    preset, task, folder = PRESETS[arguments.preset], arguments.task, arguments.out
    base, four_bits = arguments.base or preset.base, torch.cuda.is_available()
    records = read_records(arguments.data, task.value, "train")
    if task is Task.REFACTORING and preset.style is Style.BRIEF:
        records += read_records(arguments.data, "naming", "train")
    if four_bits and not find_spec("bitsandbytes"):
        raise UsageError("QLoRA on CUDA needs bitsandbytes: install it with pip")
    torch.set_num_threads(arguments.jobs or torch.get_num_threads())
    model = CausalModel(base, four_bits=four_bits)
    pairs = _pairs(model, records, preset)
    if not pairs:
        raise UsageError(f"{arguments.data} has no {task} training records of up to {preset.longest} tokens")
    network = _with_adapter(model.network, preset, four_bits)
    optimizer = torch.optim.AdamW(
        [each for each in network.parameters() if each.requires_grad], weight_decay=0.01
    )
    started_with = {"task": task.value, "preset": arguments.preset, "base": base}
    state = _resumed(folder, started_with, network, optimizer)
    last_step, saved_at = math.ceil(preset.epochs * len(pairs) / preset.records_per_step), state["seconds"]

    def progress() -> float:
        return float(max(state["steps"] / last_step, state["seconds"] / (60 * arguments.minutes)))

    while progress() < 1:
        started, first = time.monotonic(), state["steps"] * preset.records_per_step
        for group in optimizer.param_groups:
            group["lr"] = (
                preset.learning_rate * min((state["steps"] + 1) / _WARM_UP_STEPS, 1) * (1 - progress())
            )
        loss = _step(
            network,
            optimizer,
            [pairs[(first + each) % len(pairs)] for each in range(preset.records_per_step)],
        )
        state["loss"] = 0.95 * state.get("loss", loss) + 0.05 * loss
        state["steps"] += 1
        state["seconds"] += time.monotonic() - started
        if progress() >= 1 or state["seconds"] - saved_at > _SECONDS_BETWEEN_SAVES:
            saved_at, seen = state["seconds"], state["steps"] * preset.records_per_step
            training = {
                "preset": asdict(preset) | {"base": None},
                "records_seen": seen,
                "minutes": round(saved_at / 60, 1),
            }
            name = Path(base).name if Path(base).is_dir() else base
            _save(
                folder,
                network,
                AdapterManifest(task, preset.style, name, training),
                state | {"optimizer": optimizer.state_dict()},
            )
            print(
                f"{seen} records, {saved_at / 60:.1f} min, loss {state['loss']:.3f}",
                file=sys.stderr,
                flush=True,
            )
    print(f"{state['steps']} steps in {state['seconds'] / 60:.1f} minutes; the adapter is in {folder}")
    return 0


def _pairs(
    model: CausalModel, records: Sequence[Record], preset: Preset
) -> list[tuple[list[int], list[int]]]:
    """In training order. A run that stops early still sees the rare classes, and mostly names."""
    chance = random.Random(0)

    def class_of(record: Record) -> str:
        return (
            record.answer_in(Style.BRIEF)
            if record.task == "refactoring"
            else min(record.smells, key=smells.__getitem__, default="")
        )

    smells = Counter(smell for record in records for smell in record.smells)
    sizes = Counter(class_of(record) for record in records if record.task != "naming")
    weights = {name: size**-_CLASS_BALANCE for name, size in sizes.items()}
    others = sum(weights[name] * size for name, size in sizes.items()) or 1
    naming = _NAMING_SHARE / (1 - _NAMING_SHARE) * others / max(len(records) - sizes.total(), 1)
    pairs = []
    for record in sorted(
        records,
        key=lambda each: chance.expovariate(naming if each.task == "naming" else weights[class_of(each)]),
    ):
        question = record.question(preset.style, advice=chance.random() < 0.5)
        prompt, answer = (
            model.prompt_ids(question.system, question.prompt),
            model.answer_ids(record.answer_in(preset.style)),
        )
        if len(prompt) + len(answer) <= preset.longest and (
            record.task != "detection" or record.is_shown_whole(preset.style)
        ):
            pairs.append((prompt, answer))
    return pairs


def _with_adapter(network: Any, preset: Preset, four_bits: bool) -> Any:
    torch.manual_seed(0)
    layers = network.config.num_hidden_layers
    lowest = int(layers * (1 - preset.upper_share))
    linear = [
        name
        for name, module in network.named_modules()
        if "Linear" in type(module).__name__ or "Conv1D" in type(module).__name__
    ]
    config = LoraConfig(
        r=preset.rank,
        lora_alpha=preset.alpha,
        lora_dropout=preset.dropout,
        target_modules=sorted({name.rpartition(".")[2] for name in linear if "." in name}),
        layers_to_transform=list(range(lowest, layers)) if lowest else None,
        task_type="CAUSAL_LM",
    )
    return get_peft_model(prepare_model_for_kbit_training(network) if four_bits else network, config).train()


def _step(
    network: Any, optimizer: torch.optim.Optimizer, pairs: Sequence[tuple[list[int], list[int]]]
) -> float:
    """One record at a time: no padding, and logits for the answer only."""
    optimizer.zero_grad()
    total = 0.0
    for prompt, answer in pairs:
        ids = torch.tensor([prompt + answer], device=network.device)
        logits = network(input_ids=ids[:, :-1], logits_to_keep=len(answer), use_cache=False).logits[
            0, -len(answer) :
        ]
        loss = torch.nn.functional.cross_entropy(logits.float(), ids[0, -len(answer) :]) / len(pairs)
        loss.backward()  # type: ignore[no-untyped-call]
        total += loss.item()
    torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
    optimizer.step()
    return total


def _resumed(
    folder: Path, started_with: dict[str, str], network: Any, optimizer: torch.optim.Optimizer
) -> dict[str, Any]:
    if not (folder / _STATE).exists():
        return {"started_with": started_with, "steps": 0, "seconds": 0.0}
    state: dict[str, Any] = torch.load(folder / _STATE, weights_only=True)
    if state["started_with"] != started_with:
        raise UsageError(f"{folder} was started with other settings: {state['started_with']}")
    set_peft_model_state_dict(network, state.pop("weights"))
    optimizer.load_state_dict(state.pop("optimizer"))
    return state


def _save(folder: Path, network: Any, manifest: AdapterManifest, state: dict[str, Any]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    weights = get_peft_model_state_dict(network, save_embedding_layers=False)
    torch.save(state | {"weights": weights}, folder / f"{_STATE}.part")
    (folder / f"{_STATE}.part").replace(folder / _STATE)
    write_atomically(
        folder / "adapter_model.safetensors", save({name: each.half() for name, each in weights.items()})
    )
    # Only what differs from PEFT's defaults, so that older releases of it read the file too.
    config = network.peft_config["default"]
    stated = {
        name: getattr(config, name)
        for name in ("r", "lora_alpha", "lora_dropout", "layers_to_transform", "task_type")
    }
    stated |= {
        "peft_type": "LORA",
        "base_model_name_or_path": manifest.base,
        "target_modules": sorted(config.target_modules),
    }
    for name, content in (("adapter_config.json", stated), (MANIFEST, asdict(manifest))):
        write_atomically(folder / name, json.dumps(content, indent=1).encode() + b"\n")
