"""Duplicated Code within one file."""

from __future__ import annotations

from collections.abc import Iterator

from refactorscore.smells.copies import Copy, find_copies, span_of_run
from refactorscore.smells.file import FileView
from refactorscore.smells.finding import Finding, Related
from refactorscore.smells.rule import Example, Option, Options, Rule
from refactorscore.syntax.languages import Language
from refactorscore.syntax.units import Function
from refactorscore.text.plurals import counted


def _check(file: FileView, options: Options) -> Iterator[Finding]:
    limit = options["max-tokens"]
    found = find_copies(file, limit)
    functions = {each.shape: each for each in file.functions} if found else {}
    placed = [(functions[shape], copy) for shape, copies in found.items() for copy in copies]
    placed.sort(key=lambda each: (functions[each[1].home].start, each[1].original, *_order(each)))
    groups: list[list[tuple[Function, Copy]]] = []
    for function, copy in placed:
        first = groups[-1][0][1] if groups else None
        if first is None or copy.home is not first.home or copy.original >= first.original + first.length:
            groups.append([])
        groups[-1].append((function, copy))
    for group in groups:
        first = group[0][1]
        yield Finding(
            RULE.id,
            span_of_run(file, functions[first.home], first.original, 1),
            f"The {first.tokens} tokens from here on (limit {limit}) are repeated in "
            f"{counted(len(group), 'other place')} in this file. Replace them with one function.",
            first.tokens * len(group),
            tuple(
                Related(span_of_run(file, function, copy.place, copy.length), f"A copy in `{function.name}`")
                for function, copy in sorted(group, key=_order)
            ),
        )


def _order(placed: tuple[Function, Copy]) -> tuple[int, int]:
    return placed[0].start, placed[1].place


RULE = Rule(
    id="duplicated-code",
    title="Duplicated Code",
    what="""
        A run of statements that occurs again in the same file. Layout, comments, the text of strings and
        the names of variables may differ. The first occurrence is reported, with each copy as related
        information. A run needs four different statements if it branches, and seven if it does not, so
        a list of like statements is not a copy of itself.
    """,
    why="A fix made in one copy is forgotten in the others.",
    example=Example(
        Language.C,
        before="""
            void save_user(struct user *user) {
                FILE *file = fopen(user_path, "w");
                if (!file) die(errno);
                fputs(header, file);
                fputs(version, file);
                write_user(file, user);
            }

            void save_group(struct group *group) {
                FILE *out = fopen(user_path, "w");
                if (!out) die(errno);
                fputs(header, out);
                fputs(version, out);
                write_group(out, group);
            }
        """,
        after="""
            static FILE *start_file(void) {
                FILE *file = fopen(user_path, "w");
                if (!file) die(errno);
                fputs(header, file);
                fputs(version, file);
                return file;
            }

            void save_user(struct user *user) { write_user(start_file(), user); }

            void save_group(struct group *group) { write_group(start_file(), group); }
        """,
        options={"max-tokens": 30},
    ),
    settings=(Option("max-tokens", 80, "The longest run of tokens that may be repeated."),),
    in_tests=False,
    check_file=_check,
)
