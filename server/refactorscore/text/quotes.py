"""Messages mark code with backticks, which an editor that shows plain text would print as they are."""

import re

_CODE = re.compile(r"`([^`\n]+)`")


def with_plain_quotes(message: str) -> str:
    return _CODE.sub(r"'\1'", message)
