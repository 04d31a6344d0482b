"""A training run's saved state: enough to resume it or to export it."""

from __future__ import annotations

import io
import pickle
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from refactorscore.errors import UsageError
from refactorscore.model.readers import READERS, RawReader, Reader
from refactorscore.model.windows import WINDOW_TOKENS
from refactorscore.text.files import write_atomically
from refactorscore_model.training.network import Encoder, Shape

_FORMAT_VERSION = 1
_FILE_NAME = "checkpoint.pt"


@dataclass
class Checkpoint:
    settings: dict[str, Any]
    shape: dict[str, Any]
    """A Shape, or a pretrained encoder's configuration."""
    tokenizer: str
    data: dict[str, Any] = field(default_factory=dict)
    """What it is trained on, for the bundle's manifest."""
    steps: int = 0
    seconds: float = 0
    weights: dict[str, torch.Tensor] = field(default_factory=dict)
    """The encoder's. Before the first step, those that it starts from."""
    size_slopes: torch.Tensor | None = None
    """The offsets that the loss used, for the record."""
    optimizer: dict[str, Any] = field(default_factory=dict)
    preprocessing: str = Reader.preprocessing
    window_tokens: int = WINDOW_TOKENS
    version: int = _FORMAT_VERSION

    @staticmethod
    def exists_in(run: Path) -> bool:
        return (run / _FILE_NAME).exists()

    @classmethod
    def load(cls, run: Path) -> Checkpoint:
        try:
            checkpoint = cls(**torch.load(run / _FILE_NAME, map_location="cpu", weights_only=True))
        except (OSError, EOFError, RuntimeError, TypeError, pickle.UnpicklingError) as error:
            raise UsageError(
                f"{run} holds no readable training run: {str(error).partition(chr(10))[0]}"
            ) from error
        if checkpoint.version != _FORMAT_VERSION or checkpoint.preprocessing not in READERS:
            raise UsageError(f"{run} was trained by another version of refactorscore")
        return checkpoint

    def save(self, run: Path) -> None:
        content = io.BytesIO()
        torch.save(vars(self), content)
        run.mkdir(parents=True, exist_ok=True)
        write_atomically(run / _FILE_NAME, content.getvalue())

    @property
    def is_pretrained(self) -> bool:
        return self.preprocessing == RawReader.preprocessing

    def reader(self) -> Reader:
        return READERS[self.preprocessing](self.tokenizer, self.window_tokens)

    def encoder(self) -> torch.nn.Module:
        encoder: torch.nn.Module
        if self.is_pretrained:
            # Imported late: transformers takes seconds to load.
            from refactorscore_model.pretrained.network import PretrainedEncoder

            encoder = PretrainedEncoder(self.shape)
        else:
            encoder = Encoder(
                Shape(**self.shape), self.settings["token_dropout"], self.settings["feature_dropout"]
            )
        if self.weights:
            encoder.load_state_dict(self.weights)
        return encoder.eval()
