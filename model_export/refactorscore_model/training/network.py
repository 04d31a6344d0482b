"""The encoder: subtokens are pooled into lines, a transformer reads the lines, and three heads score them.

Labels belong to whole lines, so attention between lines loses little and costs a tenth of attention
between subtokens. That pays for several times the training data in the same CPU time.
"""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from refactorscore.model.features import TOP_BUCKETS
from refactorscore.model.readers import PLACES

_FARTHEST = 12
_MASKED = -1e4


@dataclass(frozen=True)
class Shape:
    vocabulary: int = 8000
    token_width: int = 48
    width: int = 96
    layers: int = 3
    heads: int = 4


class Layer(nn.Module):
    """Pre-norm self-attention with a learned bias for the distance between two lines."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.attention_in = nn.Sequential(nn.LayerNorm(shape.width), nn.Linear(shape.width, 3 * shape.width))
        self.attention_out = nn.Linear(shape.width, shape.width)
        slopes = 2.0 ** -torch.arange(shape.heads)
        self.distance_bias = nn.Parameter(-slopes[:, None] * torch.arange(-_FARTHEST, _FARTHEST + 1).abs())
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(shape.width),
            nn.Linear(shape.width, 2 * shape.width),
            nn.ReLU(),
            nn.Linear(2 * shape.width, shape.width),
        )

    def forward(self, rows: Tensor, distances: Tensor, padding: Tensor) -> Tensor:
        query, key, value = (
            self.attention_in(rows).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        )
        affinity = query @ key.transpose(2, 3) * query.shape[3] ** -0.5
        weights = (affinity + self.distance_bias[:, distances] + padding[:, None, None, :]).softmax(3)
        rows = rows + self.attention_out((weights @ value).transpose(1, 2).flatten(2))
        result: Tensor = rows + self.feed_forward(rows)
        return result


class Encoder(nn.Module):
    def __init__(self, shape: Shape, token_dropout: float = 0, feature_dropout: float = 0) -> None:
        super().__init__()
        self.token_dropout, self.feature_dropout = token_dropout, feature_dropout
        # The last entry is the "unknown" subtoken that training uses as dropout.
        self.subtokens = nn.Embedding(shape.vocabulary + 1, shape.token_width)
        self.places = nn.Embedding(PLACES, shape.token_width)
        self.trigrams = nn.Linear(3 * shape.token_width, shape.width)
        steps = [(feature, bucket + 1) for feature, top in enumerate(TOP_BUCKETS) for bucket in range(top)]
        self.step_feature, self.step_bucket = (
            nn.Buffer(torch.tensor(each), persistent=False) for each in zip(*steps, strict=True)
        )
        self.features = nn.Embedding(len(steps), shape.width)
        for embedding, spread in ((self.subtokens, 0.1), (self.places, 0.1), (self.features, 0.01)):
            nn.init.normal_(embedding.weight, std=spread)
        self.layers = nn.ModuleList(Layer(shape) for _ in range(shape.layers))
        self.norm = nn.LayerNorm(shape.width)
        self.row_heads = nn.Linear(shape.width, 2)
        self.subtoken_heads = nn.Linear(shape.token_width, 2, bias=False)
        self.window_head = nn.Linear(shape.width + 2, 1)
        nn.init.constant_(self.row_heads.bias, -3)
        nn.init.zeros_(self.subtoken_heads.weight)

    def forward(
        self, input_ids: Tensor, token_rows: Tensor, token_places: Tensor, row_features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Logits: one a window, and for each subtoken one for refactor and one for extract."""
        if self.training:
            dropped = torch.rand(input_ids.shape, device=input_ids.device) < self.token_dropout
            input_ids = input_ids.masked_fill(dropped, self.subtokens.num_embeddings - 1)
            # Together, the features identify a file well enough to learn its labels by heart.
            kept = torch.rand_like(row_features[:, :1], dtype=torch.float) >= self.feature_dropout
            row_features = row_features * kept
        row_numbers = torch.arange(row_features.shape[1], device=input_ids.device)
        membership = (token_rows[:, None, :] == row_numbers[:, None]).float()
        row_lengths = membership.sum(2, keepdim=True)
        present = (row_lengths > 0).float()

        tokens = (self.subtokens(input_ids) + self.places(token_places)) * (token_rows >= 0)[:, :, None]
        padded = functional.pad(tokens, (0, 0, 1, 1))
        phrases = self.trigrams(torch.cat((padded[:, :-2], tokens, padded[:, 2:]), 2)).relu()
        rows = membership @ phrases * row_lengths.clamp(min=1).rsqrt() + self._embed_features(row_features)

        distances = (row_numbers - row_numbers[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        padding = (1 - present[:, :, 0]) * _MASKED
        for layer in self.layers:
            rows = layer(rows, distances, padding)
        rows = self.norm(rows)

        row_logits = self.row_heads(rows)
        any_row = (row_logits + padding[:, :, None]).logsumexp(1)
        window_logits = self.window_head(torch.cat(((rows * present).sum(1) / present.sum(1), any_row), 1))
        return window_logits[:, 0], membership.transpose(1, 2) @ row_logits + self.subtoken_heads(tokens)

    def _embed_features(self, row_features: Tensor) -> Tensor:
        # Each bucket adds to those below it, so neighbouring buckets share what they learn.
        reached = row_features[:, :, self.step_feature] >= self.step_bucket
        return reached.float() @ self.features.weight
