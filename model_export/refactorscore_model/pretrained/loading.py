"""Reads a Hugging Face checkpoint as plain data. None of its code is run."""

from __future__ import annotations

import json
import pickle
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import snapshot_download
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from transformers import AutoTokenizer

from refactorscore.errors import UsageError
from refactorscore.model.bundle import HEADS
from refactorscore.model.readers import RawReader
from refactorscore.model.windows import WINDOW_TOKENS
from refactorscore_model.pretrained.heads import HeadChoice, find_heads
from refactorscore_model.pretrained.network import PretrainedEncoder
from refactorscore_model.training.checkpoint import Checkpoint
from refactorscore_model.training.settings import Settings

FAMILY = ("roberta", "xlm-roberta", "camembert")
_TEXT_FILES = ["*.json", "merges.txt", "sentencepiece*.model"]
_WEIGHT_FILES = ("model*.safetensors", "pytorch_model*.bin")
_FIRST_WEIGHT = "embeddings.word_embeddings.weight"
_BUFFERS = ("position_ids", "token_type_ids")
_RARE_LOGIT = -3


@dataclass(frozen=True)
class _Source:
    config: dict[str, Any]
    tokenizer: str
    body: dict[str, Tensor]
    extra: dict[str, Tensor]

    def checkpoint(self, settings: Settings, heads: dict[str, Tensor], data: dict[str, Any]) -> Checkpoint:
        names = [name for name in HEADS if f"heads.{name}.weight" in heads]
        shape = {"config": self.config, "heads": names, "pooler": "pooler.weight" in heads}
        weights = {f"body.{name}": value.float() for name, value in self.body.items()} | heads
        with torch.device("meta"):
            encoder = PretrainedEncoder(shape)
        expected = {name: value.shape for name, value in encoder.state_dict().items()}
        if wrong := [
            name for name, size in expected.items() if name not in weights or weights[name].shape != size
        ]:
            raise UsageError(
                f"the checkpoint lacks {len(wrong)} weights that its config.json needs, such as {wrong[0]}"
            )
        positions = encoder.config.max_position_embeddings - encoder.config.pad_token_id - 1
        return Checkpoint(
            asdict(settings),
            shape,
            self.tokenizer,
            data,
            weights={name: weights[name] for name in expected},
            preprocessing=RawReader.preprocessing,
            window_tokens=min(positions, WINDOW_TOKENS),
        )


def trained_checkpoint(name: str, choice: HeadChoice) -> Checkpoint:
    source = _read(name)
    width = source.body[_FIRST_WEIGHT].shape[1]
    heads = find_heads(source.extra, width, source.config.get("architectures") or (), choice)
    return source.checkpoint(
        Settings(), heads.weights, {"checkpoint": _public_name(name), "layers": heads.layers}
    )


def starting_point(name: str, settings: Settings) -> Checkpoint:
    """The encoder with three new heads."""
    source = _read(name)
    width, chance = source.body[_FIRST_WEIGHT].shape[1], torch.Generator().manual_seed(settings.seed)
    heads = {}
    for head in HEADS:
        heads[f"heads.{head}.weight"] = torch.randn(1, width, generator=chance) * 0.02
        heads[f"heads.{head}.bias"] = torch.full(
            (1,), -1.0 if head == "window" else _RARE_LOGIT, dtype=torch.float32
        )
    return source.checkpoint(settings, heads, {})


def _public_name(name: str) -> str:
    return Path(name).resolve().name if Path(name).is_dir() else name


def _read(name: str) -> _Source:
    folder = _folder(name, _TEXT_FILES)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        kind = config["model_type"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(
            f"{name} is neither a training run nor a checkpoint with a readable config.json"
        ) from error
    if kind not in FAMILY:
        raise UsageError(f"{name} is a {kind} model; only {', '.join(FAMILY)} can be used")
    config = {
        key: value
        for key, value in config.items()
        if key not in ("auto_map", "_name_or_path", "dtype", "torch_dtype")
    }
    weights = _weights(name)
    prefixes = [key.removesuffix(_FIRST_WEIGHT) for key in weights if key.endswith(_FIRST_WEIGHT)]
    if len(prefixes) != 1:
        raise UsageError(f"{name} holds {len(prefixes)} encoders, not one")
    body: dict[str, Tensor] = {}
    extra: dict[str, Tensor] = {}
    for key, value in weights.items():
        inner = key.removeprefix(prefixes[0])
        if key.startswith(prefixes[0]) and inner.startswith(("embeddings.", "encoder.")):
            body[inner] = value
        elif not key.endswith(_BUFFERS):
            extra[inner if inner.startswith(("pooler.", "lm_head.")) else key] = value
    return _Source(config, _tokenizer(name, folder, len(body[_FIRST_WEIGHT])), body, extra)


def _folder(name: str, patterns: list[str]) -> Path:
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(snapshot_download(name, allow_patterns=patterns))
    except Exception as error:
        reason = str(error).strip().partition("\n")[0]
        raise UsageError(f"{name} is no folder, and could not be downloaded: {reason}") from error


def _weights(name: str) -> dict[str, Tensor]:
    for pattern in _WEIGHT_FILES:
        weights: dict[str, Tensor] = {}
        for path in sorted(_folder(name, [pattern]).glob(pattern)):
            try:
                is_pickle = path.suffix == ".bin"
                weights |= torch.load(path, "cpu", weights_only=True) if is_pickle else load_file(path)
            except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, TypeError) as error:
                raise UsageError(f"{path} is damaged, or holds more than plain weights") from error
        if weights:
            return weights
    raise UsageError(f"{name} has no weights ({' or '.join(_WEIGHT_FILES)})")


def _tokenizer(name: str, folder: Path, vocabulary: int) -> str:
    try:
        loaded = AutoTokenizer.from_pretrained(folder, trust_remote_code=False).backend_tokenizer
        definition = json.loads(loaded.to_str())
        # Lines are tokenized one by one, and each would get the space.
        if "add_prefix_space" in (definition["pre_tokenizer"] or {}):
            definition["pre_tokenizer"]["add_prefix_space"] = False
        text = json.dumps(definition, ensure_ascii=False)
        RawReader(text)
    except Exception as error:
        raise UsageError(f"{name} has no usable tokenizer; save one beside its weights") from error
    if not len(loaded.get_added_tokens_decoder()) < loaded.get_vocab_size() <= vocabulary:
        raise UsageError(
            f"{name} has a tokenizer of {loaded.get_vocab_size()} entries for {vocabulary} embeddings"
        )
    return text
