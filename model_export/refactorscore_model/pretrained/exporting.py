"""A pretrained encoder as ONNX graphs, fused and quantised by optimum."""

from __future__ import annotations

from pathlib import Path

import onnx
import torch
from torch import Tensor

from refactorscore.model.readers import RawReader
from refactorscore_model.export.graphs import Graphs, quietly, serialised
from refactorscore_model.pretrained.network import PretrainedEncoder
from refactorscore_model.training.checkpoint import Checkpoint

_OPSET = 17


class _Probabilities(torch.nn.Module):
    def __init__(self, encoder: PretrainedEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, ...]:
        return tuple(each.sigmoid() for each in self.encoder.logits(input_ids, attention_mask).values())


def pretrained_graphs(checkpoint: Checkpoint, scratch: Path) -> Graphs:
    # Imported here, after the session module has turned telemetry off.
    with quietly():
        from optimum.onnxruntime import ORTOptimizer, ORTQuantizer
        from optimum.onnxruntime.configuration import AutoQuantizationConfig, OptimizationConfig

    encoder = checkpoint.encoder()
    assert isinstance(encoder, PretrainedEncoder)
    module, heads, traced = _Probabilities(encoder).eval(), list(encoder.heads), scratch / "model.onnx"
    axes = {name: {0: "batch", 1: "tokens"} for name in RawReader.inputs}
    axes |= {name: {0: "batch"} if name == "window" else {0: "batch", 1: "subtokens"} for name in heads}
    with quietly():
        # The runtime's attention fusion knows the graphs of the tracing exporter only.
        torch.onnx.export(
            module,
            (torch.full((2, 8), 3), torch.ones(2, 8, dtype=torch.int64)),
            traced,
            input_names=[*RawReader.inputs],
            output_names=heads,
            dynamic_axes=axes,
            opset_version=_OPSET,
            dynamo=False,
        )

    def optimised(name: str, fp16: bool) -> Path:
        # Level 1 keeps the graph free of choices made for this machine's processor.
        choices = OptimizationConfig(optimization_level=1, fp16=fp16)
        with quietly():
            ORTOptimizer([traced], encoder.config).optimize(choices, scratch / name, file_suffix=None)
        return scratch / name / traced.name

    fused = optimised("float32", fp16=False)

    def int8() -> bytes:
        _state_product_types(fused)
        choices = AutoQuantizationConfig.avx2(is_static=False, per_channel=True)
        with quietly():
            ORTQuantizer(fused).quantize(choices, scratch / "int8", file_suffix=None)
        return _read(scratch / "int8" / traced.name)

    return Graphs(module, heads, _read(fused), int8, lambda: _read(optimised("float16", fp16=True)))


def _state_product_types(path: Path) -> None:
    """The quantiser needs them, and cannot infer them past the runtime's fused operators."""
    model = onnx.load(path)
    products = (node for node in model.graph.node if node.op_type in ("MatMul", "Gemm", "Attention"))
    names = {name for node in products for name in (node.input[0], node.output[0])}
    names -= {each.name for each in model.graph.value_info}
    model.graph.value_info.extend(
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in names
    )
    onnx.save(model, path)


def _read(path: Path) -> bytes:
    return serialised(onnx.load(path))
