"""Duplicated Across Files."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.copies import span_of_run
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language


def _check(file: FileView, options: Options) -> Iterator[Finding]:
    limit = options["max-tokens"]
    longest = {run.function: run for run in sorted(file.shared, key=lambda run: (run.tokens, -run.place))}
    for run in longest.values():
        if run.tokens > limit:
            more = ", among others" if run.more_files else ""
            yield Finding(
                RULE.id,
                span_of_run(file, file.functions[run.function], run.place, 1),
                f"At least {run.tokens} tokens from here on (limit {limit}) are repeated in "
                f"`{run.other_function}` in {run.other_path}{more}. Keep one copy that both can call.",
                run.tokens,
            )


_BEFORE = """
    void save_user(struct user *user) {
        FILE *file = fopen(user_path, "w");
        if (!file) die(errno);
        fputs(header, file);
        fputs(version, file);
        fprintf(file, "%d %d", major_number, minor_number);
        if (ferror(file)) die(errno);
        write_user(file, user);
    }
"""

RULE = Rule(
    id="duplicated-across-files",
    title="Duplicated Across Files",
    what="""
        A run of statements that also stands in another file of the project. The same things may differ as
        for Duplicated Code. A run starts at a function's first statement or at a branch, and has at least
        60 tokens. Both files get a finding, a function only for its longest run. Test, generated and
        vendored files, and those in which the rule is off, do not count as the other file.
    """,
    why="A fix made in one copy is forgotten in the others, the more so when they lie far apart.",
    example=Example(
        Language.C,
        before=_BEFORE,
        other_file=_BEFORE.replace("save_user", "back_up_user"),
        after="""
            void save_user(struct user *user) { write_user(start_file(), user); }
        """,
        options={"max-tokens": 50},
    ),
    settings=(Option("max-tokens", 120, "The longest run of tokens that another file may repeat."),),
    in_tests=False,
    check_file=_check,
)
