"""Times the network alone on a folder's windows. `CUDA_VISIBLE_DEVICES=` gives the CPU's figure."""

from __future__ import annotations

import argparse
import time
from pathlib import Path

from refactorscore.model.bundle import load_bundle
from refactorscore.model.scorer import Scorer
from refactorscore.project.user import bundle_folder
from refactorscore.project.workspace.sources import parse_content
from refactorscore.syntax.languages import language_of_name


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", metavar="DIR", help="default: the shipped bundle")
    parser.add_argument("--seconds", type=float, default=10, help="stop after this long (default: 10)")
    arguments = parser.parse_args()
    bundle = load_bundle(bundle_folder(arguments.model))
    start = time.perf_counter()
    scorer = Scorer(bundle)
    session, loading = scorer.predictor, time.perf_counter() - start
    times, windows_done = [], []
    for path in sorted(each for each in arguments.folder.rglob("*") if language_of_name(each.name)):
        parsed = parse_content(path.suffix, path.read_bytes())
        windows = scorer.reader.encode(parsed.snapshot, parsed.lexed).windows
        windows.sort(key=lambda window: len(window.token_ids))
        for first in range(0, len(windows), session.batch_size):
            if sum(times[1:]) < arguments.seconds:
                start = time.perf_counter()
                windows_done.append(len(session.predict(windows[first : first + session.batch_size])))
                times.append(time.perf_counter() - start)
    if len(times) < 2:
        parser.error(f"{arguments.folder} has too little C, C++ or Java")
    print(
        f"{session.provider}: {loading + times[0]:.2f} s to the first result, then "
        f"{1000 * sum(times[1:]) / sum(windows_done[1:]):.3f} ms a window over {sum(windows_done[1:]):,}"
    )


if __name__ == "__main__":
    main()
