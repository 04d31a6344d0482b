"""The choices that a training run is started with."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    seed: int = 0
    files_per_step: int = 24
    """In each process."""
    learning_rate: float = 0.0015
    weight_decay: float = 0.2
    token_dropout: float = 0.3
    feature_dropout: float = 0.15
    extract_share: float = 0.25
    function_share: float = 0.3
    """The shares of a step's files that are drawn for these two tasks. The rest are for `refactor`."""


PRETRAINED_SETTINGS = Settings(files_per_step=4, learning_rate=2e-5, weight_decay=0.01)
