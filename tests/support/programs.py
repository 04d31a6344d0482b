"""Makes small random programs that print what they do."""

import itertools
import math
import random
import re

from support.program_templates import DIALECTS

_HOLE = re.compile(r"\$[a-z]")
_STATEMENTS_PER_PROGRAM = 4


def program(language, seed):
    return _Generator(language, seed).program()


def seeds_for_every_statement(language):
    return range(math.ceil(len(DIALECTS[language].statements) / _STATEMENTS_PER_PROGRAM))


class _Generator:
    def __init__(self, language, seed):
        self._dialect = DIALECTS[language]
        self._seed = seed
        self._random = random.Random(f"{language} {seed}")
        self._names = (f"v{number}" for number in itertools.count())
        self._declarations = []
        # Consecutive seeds take consecutive statements, so that a few seeds reach every template.
        order = random.Random(seed * _STATEMENTS_PER_PROGRAM // len(self._dialect.statements))
        templates = order.sample(self._dialect.statements, len(self._dialect.statements)) * 2
        first = seed * _STATEMENTS_PER_PROGRAM % len(self._dialect.statements)
        self._due = templates[first : first + _STATEMENTS_PER_PROGRAM]

    def program(self):
        frames = self._dialect.frames
        frame = frames[-1] if self._seed % 8 == 0 else frames[0]
        text = self._fill(frame.replace("$g", "\1"), ["a", "b", "x", "y"], [], in_loop=False)
        return _indented(text.replace("\1", "".join(f"{each}||" for each in self._declarations)))

    def _fill(self, template, variables, readable, in_loop):
        names = {hole: next(self._names) for hole in ("$n", "$m", "$d", "$i") if hole in template}
        names |= {hole: "Top" + next(self._names) for hole in ("$f", "$h") if hole in template}
        names["$w"] = self._random.choice(variables)
        inner = [*readable, names["$i"]] if "$i" in names and "catch" not in template else readable

        def fill(match):
            hole = match[0]
            if hole in ("$b", "$l"):
                return self._block(list(variables), inner, in_loop or hole == "$l")
            return names.get(hole) or self._expression(hole, variables, readable)

        declaration, _, text = _HOLE.sub(fill, template).rpartition("|>>")
        self._declarations += [declaration] if declaration else []
        variables += [names["$d"]] if "$d" in names else []
        return text

    def _block(self, variables, readable, in_loop):
        is_outermost = len(self._due) == _STATEMENTS_PER_PROGRAM
        lines = []
        while self._due and (is_outermost or not lines):
            lines.append(self._fill(self._due.pop(), variables, readable, in_loop))
        simple = self._random.choice(("$v += $e;", "show($t);", "$v = $t;"))
        lines.insert(
            self._random.choice((0, len(lines))), self._fill(simple, variables[:4], readable, in_loop)
        )
        if in_loop and self._random.random() < 0.7:
            jump = self._random.choice(("if ($c) break;", "if ($c) {|$v++;|continue;|}"))
            lines.insert(
                self._random.choice((0, len(lines))), self._fill(jump, variables[:4], readable, True)
            )
        return "|".join(lines)

    def _expression(self, hole, variables, readable):
        pick = self._random.choice
        if hole == "$v":
            return pick(variables)
        if hole == "$k":
            return str(self._random.randint(2, 6))
        forms = {
            "$o": (*variables, *readable, *readable, "$k", *self._dialect.operands),
            "$e": ("$o", "$o", "($o + $o)", "$o * $o", "($o > $o ? $o : $o)"),
            "$t": ("$e", "tick($e)", "$v + tick($o)", "($o > $k ? tick($o) : $o)"),
            "$c": ("$o < $o", "$o % 2 == 0", "$o > $k && tick($o) > $k", "$o != $k || $o + $o > 5"),
        }
        return _HOLE.sub(lambda match: self._expression(match[0], variables, readable), pick(forms[hole]))


def _indented(text):
    lines, depth = [], 0
    for line in text.replace(" || ", "\0").split("|"):
        depth -= line.startswith("}")
        lines.append("  " * depth * (bool(line) and line[0] != "#") + line.replace("\0", " || "))
        depth += line.endswith("{")
    return "\n".join(lines) + "\n"
