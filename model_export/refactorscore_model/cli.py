"""The `refactorscore-model` command."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from refactorscore.cli.dispatch import dispatch

_COMMANDS = {
    "mine": ("label files from the history of git repositories", "refactorscore_model.mining.command"),
    "train": ("train an encoder on mined data", "refactorscore_model.training.command"),
    "export": (
        "turn a training run or a Hugging Face checkpoint into a bundle",
        "refactorscore_model.export.command",
    ),
    "train-ranker": ("add a ranker of ranges to a bundle", "refactorscore_model.ranges.command"),
    "finetune": ("tune the shipped model to one repository's history", "refactorscore_model.finetune"),
    "evaluate": (
        "measure a bundle beside baselines, or repeat the paper's experiments",
        "refactorscore_model.evaluation.command",
    ),
    "evaluate-grade": (
        "measure the grade beside baselines, or fit its weights",
        "refactorscore_model.grading.command",
    ),
    "mine-defects": (
        "label functions that bug fixes changed, in CodeXGLUE's format",
        "refactorscore_model.mining.defects",
    ),
    "adapter-data": ("build the LLM adapters' data sets", "refactorscore_model.adapters.data"),
    "train-adapter": ("train a detection or refactoring adapter", "refactorscore_model.adapters.training"),
    "evaluate-adapter": (
        "measure an adapter beside its base model and baselines",
        "refactorscore_model.adapters.evaluation",
    ),
    "fit-smells": ("fit the smell rules to reviewers' labels", "refactorscore_model.smells.command"),
}
_TRAINING_PACKAGES = (
    "accelerate",
    "huggingface_hub",
    "onnx",
    "onnxscript",
    "optimum",
    "peft",
    "safetensors",
    "sklearn",
    "torch",
    "transformers",
)


def main(argv: Sequence[str] | None = None) -> int:
    summary = "Builds and measures refactorscore's models."
    try:
        return dispatch("refactorscore-model", summary, _COMMANDS, sys.argv[1:] if argv is None else argv)
    except ModuleNotFoundError as error:
        if error.name not in _TRAINING_PACKAGES:
            raise
        print(f"refactorscore-model: {error.name} is missing; install the [train] extra", file=sys.stderr)
        return 2
