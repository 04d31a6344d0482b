"""The compact encoder as ONNX graphs, and as the weights that a bundle keeps for tuning."""

from __future__ import annotations

import io
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor

from refactorscore.errors import UsageError
from refactorscore.model.bundle import HEADS, WEIGHTS, Bundle
from refactorscore.model.features import FEATURES
from refactorscore.model.windows import Window
from refactorscore_model.export.graphs import Graphs, quietly, serialised
from refactorscore_model.training.checkpoint import Checkpoint
from refactorscore_model.training.objective import tensors
from refactorscore_model.training.settings import Settings


class _Probabilities(torch.nn.Module):
    def __init__(self, encoder: torch.nn.Module) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(
        self, input_ids: Tensor, token_rows: Tensor, token_places: Tensor, row_features: Tensor
    ) -> tuple[Tensor, ...]:
        window, tokens = self.encoder(input_ids, token_rows, token_places, row_features)
        return window.sigmoid(), *tokens.sigmoid().unbind(2)


def compact_graphs(checkpoint: Checkpoint) -> Graphs:
    # Rounded as the stored weights are, so that tuning starts from exactly this network.
    module = _Probabilities(checkpoint.encoder().half().float()).eval()
    batch, tokens, rows = map(torch.export.Dim, ("batch", "tokens", "rows"))
    # The tracer takes a size of 1, or two equal sizes, for a constant.
    window = Window(np.zeros(15, np.uint16), np.full(5, 3, np.uint8), np.zeros((5, len(FEATURES)), np.uint8))
    example = tensors(checkpoint.reader(), [window, window])
    with quietly():
        program = torch.onnx.export(
            module,
            tuple(example.values()),
            input_names=list(example),
            output_names=HEADS,
            dynamic_shapes=(*[{0: batch, 1: tokens}] * 3, {0: batch, 1: rows}),
            verbose=False,
        )
    assert program is not None
    network = serialised(program.model_proto)
    return Graphs(module, [*HEADS], network, lambda: _to_int8(network), lambda: _to_float16(network))


def stored_weights(checkpoint: Checkpoint) -> bytes:
    content = io.BytesIO()
    arrays = {name: value.half().cpu().numpy() for name, value in checkpoint.weights.items()}
    np.savez_compressed(content, allow_pickle=False, **arrays)
    return content.getvalue()


def starting_from(bundle: Bundle, settings: Settings) -> Checkpoint:
    content = bundle.optional_file(WEIGHTS)
    if content is None:
        raise UsageError(
            f"{bundle.folder} has no {WEIGHTS}; only a bundle of the compact encoder can be tuned"
        )
    with np.load(io.BytesIO(content)) as arrays:
        weights = {name: torch.from_numpy(array).float() for name, array in arrays.items()}
    return Checkpoint(
        asdict(settings), bundle.manifest.training["shape"], bundle.tokenizer.decode(), weights=weights
    )


def _to_int8(network: bytes) -> bytes:
    # Imported here, after the session module has turned telemetry off.
    from onnxruntime.quantization import quantize_dynamic

    with tempfile.TemporaryDirectory() as folder, quietly():
        source, target = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        source.write_bytes(network)
        quantize_dynamic(source, target, op_types_to_quantize=["MatMul"], per_channel=True)
        return target.read_bytes()


def _to_float16(network: bytes) -> bytes:
    from onnxruntime.transformers.float16 import convert_float_to_float16

    with quietly():
        return serialised(convert_float_to_float16(onnx.load_from_string(network), keep_io_types=True))
