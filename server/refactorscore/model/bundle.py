"""A model bundle: `model.onnx`, `tokenizer.json` and a manifest, checked when loaded."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import msgspec

from refactorscore.errors import UsageError
from refactorscore.text.files import write_atomically

FORMAT_VERSION = 2
"""Version 1 has no ranker, and three more thresholds, which are no longer read."""
SCALE = 512
"""The highest score, and the most subtokens in a window."""
PAPER_CUTOFFS = (25, 57, 87, 121)
"""The scores at which B, C, D and F begin: equation 7 of the RefactorScore paper."""
DEFAULT_BUNDLE = Path(__file__).with_name("default")
TOKEN_HEADS = ("refactor", "extract")
HEADS = ("window", *TOKEN_HEADS)
MANIFEST, NETWORK, TOKENIZER = "manifest.json", "model.onnx", "tokenizer.json"
RANKER = "ranker.onnx"
"""Optional: scores the ranges of a function. Without it, the shipped bundle's does."""
HALF_NETWORK = "model.fp16.onnx"
"""Optional: the network for CUDA."""
WEIGHTS = "weights.npz"
"""Optional: what tuning starts from."""
_SHORTEST_WINDOW = 130


class BundleError(UsageError):
    def __init__(self, folder: Path, problem: str) -> None:
        remedy = (
            "Reinstall refactorscore" if folder == DEFAULT_BUNDLE else "Export it again, or choose another"
        )
        super().__init__(f"The model bundle {folder} cannot be used: {problem}. {remedy}.")


@dataclass(frozen=True)
class Thresholds:
    window: float
    token: float
    extract: float
    """A high extract score. The grade and the ranker take scores as multiples of it."""


@dataclass(frozen=True)
class Limits:
    """The strength that a range needs to be underlined, at each sensitivity."""

    low: float
    medium: float
    high: float


@dataclass(frozen=True)
class RankerManifest:
    features: str
    """Names everything that decides its input. A ranker trained on an unknown one is refused."""
    limits: Limits
    training: Mapping[str, Any]


@dataclass(frozen=True)
class Manifest:
    name: str
    inputs: list[str]
    preprocessing: str
    heads: list[str]
    thresholds: Thresholds
    cutoffs: tuple[float, ...]
    training: Mapping[str, Any]
    metrics: Mapping[str, Any]
    window_tokens: int = SCALE
    ranker: RankerManifest | None = None

    def __post_init__(self) -> None:
        if not _SHORTEST_WINDOW <= self.window_tokens <= SCALE:
            raise ValueError(f"window_tokens must be {_SHORTEST_WINDOW} to {SCALE}")
        if len(self.cutoffs) != len(PAPER_CUTOFFS) or not all(
            a < b <= SCALE for a, b in pairwise((0, *self.cutoffs))
        ):
            raise ValueError(f"cutoffs must be four rising numbers up to {SCALE}")


@dataclass(frozen=True)
class Bundle:
    folder: Path
    manifest: Manifest
    network: bytes
    tokenizer: bytes
    optional_digests: Mapping[str, str] = field(default_factory=dict)
    ranker: bytes | None = None

    @cached_property
    def digest(self) -> str:
        """Changes with anything that can change a result."""
        return _sha256(self._manifest_json())

    def save(self, optional_files: Mapping[str, bytes] = {}) -> None:
        digests = {name: _sha256(content) for name, content in optional_files.items()}
        manifest = replace(self, optional_digests={**self.optional_digests, **digests})._manifest_json()
        self.folder.mkdir(parents=True, exist_ok=True)
        for name, content in (*self._files().items(), *optional_files.items(), (MANIFEST, manifest)):
            write_atomically(self.folder / name, content)

    def optional_file(self, name: str) -> bytes | None:
        """Read only when asked for: most runs need none."""
        return (
            _read_checked(self.folder, name, self.optional_digests) if name in self.optional_digests else None
        )

    def _files(self) -> dict[str, bytes]:
        return {
            NETWORK: self.network,
            TOKENIZER: self.tokenizer,
            **({RANKER: self.ranker} if self.ranker else {}),
        }

    def _manifest_json(self) -> bytes:
        digests = {name: _sha256(content) for name, content in self._files().items()}
        digests |= self.optional_digests
        return (
            json.dumps(
                {"version": FORMAT_VERSION, "sha256": digests, **asdict(self.manifest)}, indent=1
            ).encode()
            + b"\n"
        )


def load_bundle(folder: Path) -> Bundle:
    try:
        stated = json.loads(_read(folder, MANIFEST))
        if stated["version"] not in range(1, FORMAT_VERSION + 1):
            raise BundleError(
                folder,
                f"its format version is {stated['version']}; the latest known is {FORMAT_VERSION}",
            )
        digests = stated["sha256"]
        network, tokenizer = (_read_checked(folder, name, digests) for name in (NETWORK, TOKENIZER))
        optional = {name: digests[name] for name in (HALF_NETWORK, WEIGHTS) if name in digests}
        manifest = msgspec.convert(stated, Manifest)
        ranker = _read_checked(folder, RANKER, digests) if manifest.ranker else None
        return Bundle(folder, manifest, network, tokenizer, optional, ranker)
    except KeyError as error:
        raise BundleError(folder, f"{MANIFEST} lacks {error}") from error
    except (TypeError, ValueError, msgspec.ValidationError) as error:
        raise BundleError(folder, f"{MANIFEST} is damaged ({error})") from error


def _read(folder: Path, name: str) -> bytes:
    try:
        return (folder / name).read_bytes()
    except OSError as error:
        problem = f"{name}: {error.strerror}" if folder.is_dir() else "there is no such folder"
        raise BundleError(folder, problem) from error


def _read_checked(folder: Path, name: str, digests: Mapping[str, str]) -> bytes:
    content = _read(folder, name)
    if digests[name] != _sha256(content):
        raise BundleError(folder, f"{name} is damaged (its digest differs from the manifest's)")
    return content


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
