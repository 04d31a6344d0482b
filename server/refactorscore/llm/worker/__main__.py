"""Reads one JSON request a line: first what to load, then questions."""

from __future__ import annotations

import json
import os
import queue
import sys
import threading
from typing import Any


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    # What the libraries print must not be taken for a reply.
    os.dup2(2, 1)
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    requests: queue.Queue[dict[str, Any]] = queue.Queue()

    def read() -> None:
        for line in sys.stdin.buffer:
            requests.put(json.loads(line))
        # The parent is gone, perhaps in the middle of an answer.
        os._exit(0)

    def reply(**content: object) -> None:
        print(json.dumps(content), file=replies, flush=True)

    threading.Thread(target=read, daemon=True).start()
    try:
        from refactorscore.llm.worker.causal import CausalModel

        model = CausalModel(**requests.get())
        reply(loaded=True)
        while request := requests.get():
            prompt = model.prompt_ids(request["system"], request["prompt"])
            ((text, is_cut),) = model.generate(
                [prompt], request["adapter"], request["most_tokens"], lambda count: reply(tokens=count)
            )
            reply(text=text, is_cut=is_cut)
    except Exception as error:
        reply(error=str(error) or type(error).__name__)
    os._exit(1)


if __name__ == "__main__":
    main()
