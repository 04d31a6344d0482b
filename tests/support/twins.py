"""Random programs in which `work` has a near copy, for Share Duplicates."""

import random
import re

from support.programs import program

_WORK = re.compile(
    r"^(?P<head>(?P<indent> *)(?:static |private )?int work\(.*\n.*\n)"
    r"(?P<middle>(?:.*\n)*?)(?P<tail>.*\n.*\n(?P=indent)\}\n)",
    re.M,
)
_SWAPS = {"a": "y", "y": "a", "x": "b", "b": "x"}


def program_with_twin(language, seed):
    """The copy has other variables and constants, and needs other results. Some also stand in `work`."""
    text, chance = program(language, seed), random.Random(seed)
    work = _WORK.search(text)
    head, middle, tail = work["head"], work["middle"], work["tail"]
    labels = set(re.findall(r"(\w+):$", middle, re.M))
    is_within = seed % 3 == 0

    def changed(word):
        if word[0] == "5" and chance.random() < 0.6:
            return "6"
        is_renamed = re.fullmatch(r"v\d+", word[0]) and (word[0] not in labels or is_within)
        return word[0] + "000" if is_renamed else _SWAPS.get(word[0], word[0])

    copy = re.sub(r'"[^"\n]*"|\'.\'|\b\w+\b', changed, middle)
    if is_within:
        return text.replace(middle, middle + copy, 1)
    ending = f"show({chance.choice('abxy')});\nreturn {chance.choice('abxy')};\n{work['indent']}}}\n"
    twin = head.replace("work", "twin") + copy + (ending if seed % 2 else "show(a + b + x + y);\n" + ending)
    calls = "show(twin(0, 1)); show(twin(3, -2)); show(twin(9, 4)); show(work(3,"
    return text.replace(head + middle + tail, f"{head}{middle}{tail}\n{twin}").replace("show(work(3,", calls)
