"""Train a ranker of ranges on a bundle's encoder, and put it into that bundle."""

from __future__ import annotations

import argparse
from dataclasses import asdict, replace
from pathlib import Path

import torch
from tqdm import tqdm

from refactorscore.cli.options import positive
from refactorscore.errors import UsageError
from refactorscore.model.bundle import Bundle, Limits, RankerManifest, load_bundle
from refactorscore.model.ranges.features import FEATURE_SET
from refactorscore.model.scorer import Scorer
from refactorscore_model.dataset import open_split
from refactorscore_model.evaluation.sampling import sample_examples
from refactorscore_model.ranges.limits import NO_LIMITS, fit_limits
from refactorscore_model.ranges.lists import candidate_lists
from refactorscore_model.ranges.network import RankerSettings, to_onnx, train_network
from refactorscore_model.split_functions import load_split_functions


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder that `mine` wrote")
    parser.add_argument("--model", type=Path, required=True, metavar="BUNDLE", help="it is changed in place")
    parser.add_argument(
        "--passes", type=positive, default=RankerSettings.passes, metavar="N", help="default: %(default)s"
    )
    parser.add_argument(
        "--per-project",
        type=positive,
        default=40,
        metavar="N",
        help="files to set the limits on (default: 40)",
    )


def run(arguments: argparse.Namespace) -> int:
    loaded = load_bundle(arguments.model)
    bundle = replace(loaded, manifest=replace(loaded.manifest, ranker=None), ranker=None)
    shards, validation = (open_split(arguments.data, split) for split in ("train", "validation"))
    functions = (
        function
        for shard in tqdm(shards, "listing candidates", unit="shard", disable=None)
        for function in load_split_functions(shard, arguments.data / "prepared")
    )
    lists = [each for each in candidate_lists(functions, Scorer(bundle)) if each.has_match]
    if not lists:
        raise UsageError(f"{arguments.data} has no extraction of whole statements in its train split")
    settings = RankerSettings(passes=arguments.passes)
    # More threads would only wait for each other on so small a network, and change the sums' order.
    torch.set_num_threads(1)
    network = to_onnx(train_network(lists, settings))
    training = {"functions": len(lists), "settings": asdict(settings)}

    def with_limits(limits: Limits) -> Bundle:
        manifest = replace(bundle.manifest, ranker=RankerManifest(FEATURE_SET, limits, training))
        return replace(bundle, manifest=manifest, ranker=network)

    examples = sample_examples(validation, "refactor", arguments.per_project)
    limits = fit_limits(Scorer(with_limits(NO_LIMITS)), examples)
    with_limits(limits).save()
    print(f"Trained a ranker on {len(lists)} functions, and wrote it into {arguments.model}: {limits}")
    return 0
