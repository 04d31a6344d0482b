"""What exporting either kind of encoder shares: its graphs, and the check of them against PyTorch."""

from __future__ import annotations

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import onnx
import torch

from refactorscore.errors import UsageError
from refactorscore.model.predictor import Predictor
from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window
from refactorscore_model.training.objective import tensors

PRECISIONS = ("auto", "float32", "int8")
_FLOAT_TOLERANCE = 1e-3
_FEWER_BITS_TOLERANCE = 0.01
_INT8_LEAST_SPEED_UP = 1.15


@dataclass(frozen=True)
class Graphs:
    module: torch.nn.Module
    """Gives the probabilities of `heads`, as the graphs must."""
    heads: list[str]
    float32: bytes
    int8: Callable[[], bytes]
    float16: Callable[[], bytes]


class Checked(NamedTuple):
    network: bytes
    half: bytes | None
    metrics: dict[str, float | str]


def check(graphs: Graphs, reader: Reader, windows: Sequence[Window], precision: str) -> Checked:
    """`auto` takes int8 only if it is both faster and as accurate. An inaccurate fp16 graph is left out."""
    with torch.no_grad():
        outputs = [graphs.module(**tensors(reader, [window])) for window in windows]
    expected = np.concatenate([head.numpy().ravel() for output in outputs for head in output])
    metrics: dict[str, float | str] = {}

    def measure(name: str, network: bytes) -> tuple[float, float]:
        session = Predictor(network, reader)
        started = time.process_time()
        predictions = [session.predict([window])[0] for window in windows]
        milliseconds = (time.process_time() - started) * 1000 / len(windows)
        found = np.hstack([getattr(each, head) for each in predictions for head in graphs.heads])
        error = float(np.nan_to_num(np.abs(found - expected), nan=1).max())
        metrics[f"{name}_error"] = float(f"{error:.2g}")
        if name != "float16":
            metrics[f"{name}_ms_per_window"] = round(milliseconds, 2)
        return error, milliseconds

    network, chosen = graphs.float32, "float32"
    error, milliseconds = measure("float32", network)
    if error > _FLOAT_TOLERANCE:
        raise UsageError(f"the exported network differs from PyTorch by {error:.2g}; nothing was written")
    if precision != "float32":
        quantized = graphs.int8()
        error, int8_milliseconds = measure("int8", quantized)
        is_worth_it = (
            error <= _FEWER_BITS_TOLERANCE and int8_milliseconds * _INT8_LEAST_SPEED_UP <= milliseconds
        )
        if precision == "int8" or is_worth_it:
            network, chosen = quantized, "int8"
    half = graphs.float16()
    is_accurate = measure("float16", half)[0] <= _FEWER_BITS_TOLERANCE
    return Checked(network, half if is_accurate else None, {"precision": chosen, **metrics})


def serialised(model: onnx.ModelProto) -> bytes:
    """Without the stack traces, which hold the paths of the machine that exported."""
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
        part.ClearField("doc_string")
    del graph.value_info[:]
    return bytes(model.SerializeToString())


@contextmanager
def quietly() -> Iterator[None]:
    """The exporters warn of much that `check` then rules out."""
    logging.disable(logging.WARNING)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.disable(logging.NOTSET)
