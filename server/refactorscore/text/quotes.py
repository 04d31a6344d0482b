"""Messages mark code with backticks, which an editor that shows plain text would print as they are."""

import re
from functools import lru_cache

_CODE = re.compile(r"`([^`\n]+)`")


@lru_cache(maxsize=16384)
def with_plain_quotes(message: str) -> str:
    """Remembered, since each edit sends all of a file's messages again."""
    return _CODE.sub(r"'\1'", message)
