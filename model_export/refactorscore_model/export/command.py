"""Turn a training run or a Hugging Face checkpoint into a model bundle."""

from __future__ import annotations

import argparse
from pathlib import Path

from refactorscore.errors import UsageError
from refactorscore_model.dataset import Example, open_split
from refactorscore_model.evaluation.sampling import sample_examples
from refactorscore_model.export.bundling import make_bundle
from refactorscore_model.export.graphs import PRECISIONS
from refactorscore_model.training.checkpoint import Checkpoint


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="NAME_OR_FOLDER",
        help="a folder that `train` wrote, or a Hugging Face RoBERTa-family checkpoint",
    )
    parser.add_argument("--out", type=Path, help="the bundle's folder (default: NAME-bundle)")
    parser.add_argument(
        "--data",
        type=Path,
        help="mined data, whose validation split sets the thresholds; a checkpoint gets 0.5 without it",
    )
    parser.add_argument(
        "--per-project", type=int, default=40, metavar="N", help="files to calibrate on (default: 40)"
    )
    parser.add_argument("--name", help="the model's name (default: the source's)")
    parser.add_argument(
        "--precision",
        choices=PRECISIONS,
        default="auto",
        help="default: int8 if it is faster and as accurate",
    )
    heads = parser.add_argument_group("a checkpoint's layers, where their shapes and names do not tell")
    heads.add_argument("--window-head", metavar="LAYER", help="classifies the whole window")
    heads.add_argument("--token-head", metavar="LAYER", help="classifies each subtoken")
    heads.add_argument(
        "--pooler", metavar="LAYER", help='stands before the window head, with tanh; or "none"'
    )


def run(arguments: argparse.Namespace) -> int:
    source = Path(arguments.source)
    examples = _examples(arguments.data, arguments.per_project) if arguments.data else []
    if Checkpoint.exists_in(source):
        checkpoint = Checkpoint.load(source)
        if not examples:
            raise UsageError("a training run needs --data, to set its thresholds")
    else:
        # Imported late: transformers takes seconds to load.
        from refactorscore_model.pretrained.heads import HeadChoice
        from refactorscore_model.pretrained.loading import trained_checkpoint

        choice = HeadChoice(arguments.window_head, arguments.token_head, arguments.pooler)
        checkpoint = trained_checkpoint(arguments.source, choice)
        print(
            "Layers: " + ", ".join(f"{role} is {layer}" for role, layer in checkpoint.data["layers"].items())
        )
    name = arguments.name or source.resolve().name
    folder = arguments.out or Path(f"{source.resolve().name}-bundle")
    if folder.resolve() == source.resolve():
        raise UsageError(
            "--out must be another folder than the source, whose tokenizer.json it would replace"
        )
    bundle, optional_files = make_bundle(checkpoint, folder, name, examples, arguments.precision)
    bundle.save(optional_files)
    figures = ", ".join(f"{name} {value}" for name, value in bundle.manifest.metrics["export"].items())
    print(f"Wrote {folder}: {figures}")
    return 0


def _examples(data: Path, per_project: int) -> list[Example]:
    examples = [
        example for _, example in sample_examples(open_split(data, "validation"), "refactor", per_project)
    ]
    if not examples:
        raise UsageError(f"{data} has no validation examples with the refactor label")
    return examples
