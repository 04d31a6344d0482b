"""A pretrained encoder with the paper's heads."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from refactorscore.model.bundle import HEADS, TOKEN_HEADS


class PretrainedEncoder(nn.Module):
    def __init__(self, shape: Mapping[str, Any]) -> None:
        """`shape` has the encoder's `config`, its trained `heads`, and whether there is a `pooler`."""
        super().__init__()
        self.config = AutoConfig.for_model(**shape["config"])
        self.body = AutoModel.from_config(self.config, add_pooling_layer=False, attn_implementation="eager")
        width = self.config.hidden_size
        self.pooler = nn.Linear(width, width) if shape["pooler"] else None
        self.heads = nn.ModuleDict({name: nn.Linear(width, 1) for name in HEADS if name in shape["heads"]})

    def logits(self, input_ids: Tensor, attention_mask: Tensor) -> dict[str, Tensor]:
        """The token heads leave out the two special tokens."""
        states = self.body(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        pooled = self.pooler(states[:, 0]).tanh() if self.pooler else states[:, 0]
        return {
            name: head(pooled)[:, 0] if name == "window" else head(states)[:, 1:-1, 0]
            for name, head in self.heads.items()
        }

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor]:
        """As the compact encoder answers. It needs all three heads."""
        logits = self.logits(input_ids, attention_mask)
        return logits["window"], torch.stack([logits[name] for name in TOKEN_HEADS], 2)
