"""Scores files with a loaded bundle, inferring only the windows that it has not seen."""

from __future__ import annotations

import hashlib
import math
import time
from collections import OrderedDict
from collections.abc import Callable, Sequence
from itertools import compress, islice

import numpy as np
from numpy.typing import NDArray

from refactorscore.model.bundle import HALF_NETWORK, HEADS, Bundle, BundleError
from refactorscore.model.predictor import Predictor
from refactorscore.model.ranges.ranker import Ranker
from refactorscore.model.readers import READERS
from refactorscore.model.scores import FileScores, RowSums, file_scores, joined_scores, row_sums
from refactorscore.model.windows import EncodedFile, Window, data_windows
from refactorscore.syntax.lexer import Lexed
from refactorscore.text.snapshot import Snapshot

_REMEMBERED_WINDOWS = 6_000
_REMEMBERED_FUNCTIONS = 6_000
_FUNCTIONS_AT_ONCE = 64


class Scorer:
    """Use it from one thread at a time."""

    def __init__(self, bundle: Bundle) -> None:
        manifest = bundle.manifest
        reader = READERS.get(manifest.preprocessing)
        if not reader or manifest.inputs != [*reader.inputs] or not {*manifest.heads} <= {*HEADS}:
            raise BundleError(bundle.folder, "this release does not know its preprocessing, inputs or heads")
        self.bundle = bundle
        self.ranker = Ranker(bundle) if manifest.ranker else None
        self.windows_inferred = 0
        self._seen: OrderedDict[bytes, RowSums] = OrderedDict()
        self._seen_functions: OrderedDict[bytes, NDArray[np.float64]] = OrderedDict()
        self._last_scores: dict[EncodedFile, FileScores] = {}
        # Both libraries raise plain Exceptions.
        try:
            self.reader = reader(bundle.tokenizer.decode(), manifest.window_tokens)
            self.predictor = Predictor(
                bundle.network, self.reader, lambda: bundle.optional_file(HALF_NETWORK)
            )
        except BundleError:
            raise
        except Exception as error:
            raise BundleError(bundle.folder, f"it does not load ({str(error).strip()})") from error
        if self.predictor.heads != manifest.heads:
            raise BundleError(bundle.folder, "its network has other heads than its manifest names")

    def score(
        self,
        snapshot: Snapshot,
        lexed: Lexed,
        check_stale: Callable[[], None] = lambda: None,
        seconds: float = math.inf,
    ) -> FileScores:
        """`check_stale` is called between windows, and stops the work by raising.

        After `seconds` of inference the other windows are left pending. The next call goes on with them.
        """
        lines, sections = self.reader.encode_sections(snapshot, lexed)
        known = {each: self._last_scores[each] for each in sections if each in self._last_scores}
        new = [each for each in sections if each not in known]
        is_data = {each: data_windows(each) for each in new}
        code = [window for each in new for window in compress(each.windows, ~is_data[each])]
        inferred = iter(self._infer(code, check_stale, seconds))
        for each in new:
            sums = [
                np.zeros((3, len(window.row_lengths)), np.float32) if skipped else next(inferred)
                for window, skipped in zip(each.windows, is_data[each], strict=True)
            ]
            known[each] = file_scores(each, sums, self.bundle.manifest)
        self._last_scores = {each: scores for each, scores in known.items() if scores.is_complete}
        return joined_scores(lines, [known[each] for each in sections])

    def score_functions(
        self,
        texts: Sequence[bytes],
        check_stale: Callable[[], None] = lambda: None,
        seconds: float = math.inf,
    ) -> list[NDArray[np.float64] | None]:
        """For each text of `standard_text`, the chance of each of its steps to be extracted.

        Those that were not read within `seconds` get None. The next call goes on with them.
        """
        seen, deadline = self._seen_functions, time.monotonic() + seconds
        while len(seen) > max(_REMEMBERED_FUNCTIONS, 2 * len(texts)):
            seen.popitem(last=False)
        keys = [hashlib.sha256(text).digest() for text in texts]
        new = [(key, text) for key, text in zip(keys, texts, strict=True) if key not in seen]
        for first in range(0, len(new), _FUNCTIONS_AT_ONCE):
            group = dict(new[first : first + _FUNCTIONS_AT_ONCE])
            batch = dict(zip(group, self.reader.encode_functions([*group.values()]), strict=True))
            windows = [window for each in batch.values() for window in each.windows]
            sums = iter(self._infer(windows, check_stale, deadline - time.monotonic()))
            for key, each in batch.items():
                scores = file_scores(each, list(islice(sums, len(each.windows))), self.bundle.manifest)
                if scores.is_complete:
                    seen[key] = scores.extract[1:-1]
            if time.monotonic() > deadline:
                break
        return [seen.get(key) for key in keys]

    def _infer(
        self, windows: Sequence[Window], check_stale: Callable[[], None], seconds: float
    ) -> list[RowSums]:
        keys = [hashlib.sha256(b"".join(map(np.ndarray.tobytes, window))).digest() for window in windows]
        new = {}
        for key, window in zip(keys, windows, strict=True):
            if key in self._seen:
                self._seen.move_to_end(key)
            else:
                new[key] = window
        while len(self._seen) > max(_REMEMBERED_WINDOWS, 2 * len(windows)):
            self._seen.popitem(last=False)
        size, deadline = self.predictor.batch_size, time.monotonic() + seconds
        # Windows of like length pad each other least.
        order = sorted(new, key=lambda key: len(new[key].token_ids)) if size > 1 else list(new)
        for first in range(0, len(order), size):
            check_stale()
            batch = order[first : first + size]
            for key, prediction in zip(
                batch, self.predictor.predict([new[key] for key in batch]), strict=True
            ):
                self._seen[key] = row_sums(new[key], prediction, self.bundle.manifest.thresholds)
            self.windows_inferred += len(batch)
            if time.monotonic() > deadline:
                break
        return [
            self._seen[key]
            if key in self._seen
            else np.full((3, len(window.row_lengths)), np.nan, np.float32)
            for key, window in zip(keys, windows, strict=True)
        ]
