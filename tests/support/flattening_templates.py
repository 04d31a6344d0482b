"""Pieces of random programs for the refactorings of `if`, Inline Variable and Introduce Parameter Object."""

from dataclasses import replace

from support import hazard_templates as hazards
from support.program_templates import DIALECTS

_LOOP = "for (int $i = 0; $i < 3; $i++) {|%s|}"
COMMON = (
    _LOOP % "if ($c) {|// Only some.|show($t);|$b|}",
    _LOOP % "if (!($c)) {|int $n = $t;|show($n);|$v++;|$v += $e;|} else {|show($k); // Rare.|}",
    _LOOP
    % "if ($c) {|show($i);|continue;|} else if ($c) {|break;|} else {|int $n = $e;|show($n);|}|show($v);",
    "if ($c) {|// Both.|if ($c) {|$b|}|}|if ($c) if ($c) show($t);",
    "if ($c) {|if ($c) {|show($t);|$v++;|}|return $w;|}|if ($c) {|return $k;|} else {|$b|}",
    "if ($c) {|$b|show($t);|} else {|return $e;|}",
    "double $n = ($v & 1) / (double) ($v & 2);|" + _LOOP % "if ($n < $i) {|show($i);|$v++;|}",
    "int $n = $e;|show($t);|show($k * $n - $n);|int $m = $t;|show($m);",
    "long $n = $w + $k;|$w++;|show($n > $w ? 1 : 0);|int $m = $w - $k;|show($k - $m);",
)
HELPER = (
    "int mix(int p, int q, long r, int s) {|q += p;|"
    "return s > 0 ? mix(q, p, r + s, s - 1) : (int) (p * 3 + q - r);|}"
)
"""A function whose parameters can become an object."""
HELPER_CALL = "for (int i = 0; i < 2; i++) show(mix(i, total, cells[1] + 2, 2));"
C_FAMILY = (
    "if ($c) {|return $k;|} else {|int total = $v;|show(total);|}|show(ABOVE_TOTAL($k));",
    _LOOP % "if ($i * LOOSE == 3) {|show($i);|RETURN_IF($c, $e);|}",
)
CPP = (
    "if ($c) {|return $k;|} else {|Guard $n($e);|show($n.id());|}|show($t);",
    _LOOP % "Guard $m($i);|if ($c) {|Guard $n($e);|show($n.id());|}",
    "if (Guard($e).id() > $k) {|if (tick($v) > $k) {|$b|}|}",
)
JAVA = (
    _LOOP % 'Object $n = $c ? "text" : 1;|if ($n instanceof String $m) {|show($m);|show($t);|}',
    "if ($c) {|if ($c) {|show($v);|while (true) {|if ($w++ > $k) return $w;|}|}|return $k;|}",
)
KINDS = (
    *("guard-clause", "merge-nested-ifs", "remove-else-after-return"),
    *("inline-variable", "introduce-parameter-object"),
)


_BRANCHES = (
    "if ($c) {|return $k;|} else {|%s|}|show($t);",
    _LOOP % "if ($c) {|show($i);|%s|}",
    "if ($c) {|if ($c) {|%s|}|}",
)


def hazards_in_branches(language):
    """Every statement of the language, in the branch that a refactoring of `if` would lift or merge."""
    inner = (each for each in DIALECTS[language].statements if ">>" not in each and "$i" not in each)
    wrapped = [shape % each for each in inner if "$d" not in each for shape in _BRANCHES]
    return replace(dialect(language), statements=wrapped)


def dialect(language):
    """The language's usual library and statements, with these among them."""
    own = {"c": C_FAMILY, "cpp": (*C_FAMILY, *CPP), "java": JAVA}[language]
    work = "int work(int a, int b) {|int x = a + 1, y = $k;|$b|show($v);|return $e;|}"
    calls = f"show(work(0, 1));|show(work(3, -2));|show(work(9, 4));|{HELPER_CALL}"
    if language == "java":
        frame = f"class Program extends Base {{|private {work}||private {HELPER}||void run() {{|{calls}|}}|}}"
    else:
        frame = f'#include "library.h"||static {work}||static {HELPER}||void run(void) {{|{calls}|}}'
    usual = DIALECTS[language]
    unusual = (*hazards.C_FAMILY, *hazards.C, *hazards.CPP, *hazards.JAVA)
    plain = (each for each in usual.statements if each not in unusual)
    return replace(usual, frames=(frame,), statements=(*plain, *(*COMMON, *own) * 3))
