"""Small git histories with known refactorings in them."""

import random

from refactorscore_model.cli import main
from support.checking import commit_all

TINY = (
    "--vocabulary 400 --token-width 8 --width 16 --layers 1 --files-per-step 5 --learning-rate 0.03 --jobs 1"
)
BLOCK = [f"    total += weigh(part{number});" for number in range(5)]


def model(*arguments):
    return main([str(each) for each in arguments])


def commit(repository, message, files):
    for name, lines in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text("\n".join(lines) + "\n")
    commit_all(repository, message)


def source(seed):
    """The calls to `old` are what gets refactored. They are short, so line length cannot find them."""
    chance = random.Random(seed)
    lines = []
    for number in range(8):
        body = [f"    keep_going(state, {chance.randrange(99)});" for _ in range(12)]
        if number % 4 == 3:
            body[chance.randrange(12)] = "    old(state);"
        lines += [f"void step{number}(int state) {{", *body, "}", ""]
    return [*lines, "int sum(void) {", "    int total = 0;", *BLOCK, "    return total;", "}"]


def make_history(repository, seed):
    files = {f"src/f{number}.c": source(seed + number) for number in range(6)}
    commit(repository, "Start", {**files, "third_party/v.c": source(0)})
    files = {name: [line for line in lines if "old(" not in line] for name, lines in files.items()}
    commit(repository, "Refactor: drop old calls", {**files, "third_party/v.c": source(0)[1:]})
    helper = ["static int weigh_all(int total) {", *BLOCK, "    return total;", "}"]
    call = ["    total = weigh_all(total);"]
    commit(
        repository,
        "Tidy up",
        {name: helper + lines[:-7] + call + lines[-2:] for name, lines in files.items()},
    )
    commit(repository, "Fix a bug", {"src/f0.c": files["src/f0.c"][3:]})
