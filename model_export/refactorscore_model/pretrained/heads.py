"""Finds a checkpoint's classification heads among the weights that are not its encoder's."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from torch import Tensor

from refactorscore.errors import UsageError

POOLER = "pooler.dense"
"""The encoder's own, under this name whatever the checkpoint's prefix."""
_ENCODER_TASKS = ("lm_head.", "cls.predictions.")
_TOKEN_WORDS = re.compile(r"token|span|tag|rsp", re.I)
_WINDOW_WORDS = re.compile(r"seq|sent|window|pool|(?<![a-z])(?:rp|cls)(?![a-z])", re.I)


@dataclass(frozen=True)
class HeadChoice:
    """What the user said. A layer is named without its `.weight`."""

    window: str | None = None
    token: str | None = None
    pooler: str | None = None
    """A layer, or "none"."""


@dataclass(frozen=True)
class Heads:
    weights: dict[str, Tensor]
    """Named as in PretrainedEncoder."""
    layers: dict[str, str]
    """The checkpoint's layer behind each of window, refactor and pooler."""


def find_heads(
    extra: Mapping[str, Tensor], width: int, architectures: Sequence[str], choice: HeadChoice
) -> Heads:
    """Refuses unless every weight is accounted for: a layer left out would make the scores noise."""
    extra = {name: value for name, value in extra.items() if not name.startswith(_ENCODER_TASKS)}
    shapes = {
        name.removesuffix(".weight"): tuple(value.shape) for name, value in extra.items() if value.dim() == 2
    }
    outputs = sorted(layer for layer, shape in shapes.items() if shape in ((1, width), (2, width)))
    hidden = sorted(layer for layer, shape in shapes.items() if shape == (width, width))
    if not outputs:
        found = "".join(
            f"; {layer} has {shape[0]} outputs" for layer, shape in shapes.items() if layer != POOLER
        )
        raise UsageError(
            f"the checkpoint has no head with 1 or 2 labels{found}. `train --init` can train some for it"
        )
    for flag, layer, known in (
        ("--window-head", choice.window, outputs),
        ("--token-head", choice.token, outputs),
        ("--pooler", choice.pooler, [*hidden, "none"]),
    ):
        if layer and layer not in known:
            raise UsageError(f"{flag}: {layer} is not one of {', '.join(known)}")
    if choice.window or choice.token:
        layers = {
            head: layer for head, layer in (("window", choice.window), ("refactor", choice.token)) if layer
        }
    else:
        layers = _guess(outputs, hidden, architectures)
    if "window" in layers:
        pooler = choice.pooler or _own_hidden_layer(layers["window"], hidden) or (POOLER in hidden and POOLER)
        if pooler and pooler != "none":
            layers["pooler"] = pooler
    declined = {
        POOLER,
        *outputs,
        *(_own_hidden_layer(layer, hidden) for layer in outputs if layer not in layers.values()),
    }
    if unused := sorted({name.rpartition(".")[0] or name for name in extra} - {*layers.values(), *declined}):
        raise UsageError(f"the checkpoint has layers whose place is unknown: {', '.join(unused)}")
    weights: dict[str, Tensor] = {}
    for role, layer in layers.items():
        weight = extra[f"{layer}.weight"].float()
        bias = extra.get(f"{layer}.bias", weight.new_zeros(len(weight))).float()
        if role != "pooler" and len(weight) == 2:
            # The softmax of two logits is the sigmoid of their difference.
            weight, bias = weight[1:] - weight[:1], bias[1:] - bias[:1]
        target = "pooler" if role == "pooler" else f"heads.{role}"
        weights |= {f"{target}.weight": weight, f"{target}.bias": bias}
    return Heads(weights, layers)


def _own_hidden_layer(output: str, hidden: Sequence[str]) -> str | None:
    """As `classifier.dense` stands before `classifier.out_proj`."""
    layer = f"{output.rpartition('.')[0]}.dense"
    return layer if layer in hidden else None


def _guess(outputs: Sequence[str], hidden: Sequence[str], architectures: Sequence[str]) -> dict[str, str]:
    def role(layer: str) -> str | None:
        if _own_hidden_layer(layer, hidden):
            return "window"
        if bool(token := _TOKEN_WORDS.search(layer)) != bool(_WINDOW_WORDS.search(layer)):
            return "refactor" if token else "window"
        return None

    roles = [role(layer) for layer in outputs]
    stated = " ".join(architectures)
    if roles == [None] and ("ForTokenClassification" in stated or "ForSequenceClassification" in stated):
        roles = ["refactor" if "ForTokenClassification" in stated else "window"]
    if len(roles) == 2 and roles.count(None) == 1:
        roles[roles.index(None)] = "window" if "refactor" in roles else "refactor"
    layers = {role: layer for role, layer in zip(roles, outputs, strict=True) if role}
    if len(layers) != len(outputs):
        raise UsageError(
            f"cannot tell what {' and '.join(outputs)} classif{'ies' if len(outputs) == 1 else 'y'}; "
            "pass --token-head, --window-head or both"
        )
    return layers
