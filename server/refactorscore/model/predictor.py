"""Runs the network with ONNX Runtime."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.readers import Reader
from refactorscore.model.windows import Window

# ONNX Runtime reports usage over the network unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_FATAL_ONLY = 4
_WINDOWS_PER_CUDA_RUN = 32


class Prediction(NamedTuple):
    """Probabilities: one for the window, and one a subtoken from each token head."""

    window: float
    refactor: NDArray[np.float32]
    extract: NDArray[np.float32]


class Predictor:
    def __init__(
        self, network: bytes, reader: Reader, half: Callable[[], bytes | None] = lambda: None
    ) -> None:
        """`half` gives the fp16 network, if there is one. Only CUDA uses it."""
        has_cuda = _CUDA in onnxruntime.get_available_providers()
        on_cuda = _cuda_session(half() or network) if has_cuda else None
        self._session = on_cuda or cpu_session(network)
        self.has_fallen_back = has_cuda and not on_cuda
        self._reader = reader
        self.heads: list[str] = [output.name for output in self._session.get_outputs()]
        # A CPU gains nothing from batches, and alone a window's result cannot depend on its neighbours.
        self.batch_size = _WINDOWS_PER_CUDA_RUN if on_cuda else 1

    @property
    def provider(self) -> str:
        return str(self._session.get_providers()[0])

    def predict(self, windows: Sequence[Window]) -> list[Prediction]:
        """A missing head is stood in for by the nearest one that the network has."""
        outputs = dict(zip(self.heads, self._session.run(None, self._reader.batch(windows)), strict=True))
        predictions = []
        for place, window in enumerate(windows):
            length = len(window.token_ids)
            whole = float(outputs["window"][place]) if "window" in outputs else 1.0
            refactor = (
                outputs["refactor"][place, :length]
                if "refactor" in outputs
                else np.full(length, whole, np.float32)
            )
            extract = outputs["extract"][place, :length] if "extract" in outputs else refactor
            predictions.append(Prediction(whole, refactor, extract))
        return predictions


def cpu_session(network: bytes) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(network, _options(), [_CPU])


def _options() -> onnxruntime.SessionOptions:
    onnxruntime.set_default_logger_severity(_FATAL_ONLY)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    # Inputs differ in shape, so remembered allocation plans would only pile up.
    options.enable_mem_pattern = False
    return options


def _cuda_session(network: bytes) -> onnxruntime.InferenceSession | None:
    options = _options()
    try:
        # pip puts NVIDIA's libraries where the loader does not look. Those that are missing get printed.
        # Releases before 1.21 cannot load them.
        with redirect_stdout(io.StringIO()):
            getattr(onnxruntime, "preload_dlls", lambda: None)()
        # The built-in fallback prints a banner to stdout.
        session = onnxruntime.InferenceSession(network, options, [_CUDA, _CPU], enable_fallback=False)
    except Exception:
        return None
    # A GPU build lists CUDA even on a machine without it.
    return session if session.get_providers()[0] == _CUDA else None
