"""The pieces that random programs are made of. None has undefined or unspecified behaviour.

In a statement, `$e` is an expression without effects, `$t` one that may print, `$c` a condition and `$k` a
number. `$v` is any variable and `$w` the same one throughout. `$n` and `$m` are new names; `$d` is one that
later statements may use, and `$i` one that inner statements may read. `$b` is a list of statements, and `$l`
one that may break or continue. A `|` breaks a line. What stands before `|>>` is declared in front of the
function, at the frame's `$g`; there `$f` and `$h` are new names.
"""

from dataclasses import dataclass
from pathlib import Path

from support import hazard_templates as hazards

OUTSIDE = str(Path(__file__).with_name("outside"))


@dataclass(frozen=True)
class Dialect:
    library: str
    """Shared by all programs, and never refactored."""
    frames: tuple[str, ...]
    statements: tuple[str, ...]
    operands: tuple[str, ...]


_COMMON = (
    "int $d = $t;",
    "$v = $t;",
    "$v += $e;",
    "$v++;",
    "show($t);",
    "cells[$e & 3] = $t;",
    "int $d;|if ($c) {|$d = $e;|} else {|$d = $t;|}",
    "if ($c) {|$b|}",
    "if ($c) {|$b|} else if ($c) {|$b|} else {|show($v);|}",
    "if ($c) $v = $t;",
    "if ($c) {|show($v);|return $e;|}",
    "if ($w != 0 && 60 / $w > $e) {|$b|}",
    "if ($w++ > 2 || $w * 2 < $k) {|$b|}",
    "for (int $i = 0; $i < 3; $i++) {|$l|}",
    "int $i = 0;|while ($i++ < ($e & 3)) {|$l|}",
    "int $n = 0;|do {|$l|} while (++$n < 2 && ($c));",
    "int $n = 0;|for (int $m = 0; $m < 3; $m++) {|show($n);|$n = $e + $m;|}",
    "switch ($e & 3) {|case 0:|$v = $t;|case 1:|show($e);|break;|default:|$v -= $e;|}",
    "// Keep $w small.|$w = $w % $k; /* now */",
)
_C_FAMILY = (
    "int *$n = &$w;|*$n += $k;|show($w + 1);|$w = *$n * 2;|show(*$n);",
    "if (bump(&$w) > $k && $w + 1 < 9) {|$b|}",
    "int $n[3] = {$e, $k};|int *$m = $n + 1;|*$m += $t;|show($n[1] + (int)sizeof($n));",
    "struct pair $n = {$e, $e};|swap_pair(&$n);|$n.left += $t;|show($n.left - $n.right);",
    "int *$n;|{|static int $m = 1;|$n = &$m;|}|show(++*$n);",
    "int *$n = $c ? &$v : 0;|show($n && *$n > $k ? *$n : -1);",
    "unsigned char $n = $e;|$n += 200;|show($n + $n > 255);|show($n - 300u > 1);",
    "{|int $w = $k;|$b|show($w);|}",
    "{|int total = $v;|show(ABOVE_TOTAL($k) + total);|}",
    "{|if ($c) goto $n;|show($t);|$n:|show($v);|}",
    "int $m = 0;|$n:|$v += $e;|if (++$m < 2) goto $n;",
    "$v = WHEN($c, tick($e));",
    "RETURN_IF($c, $e);",
    "TWICE($v += $k);",
    "SHOW_TEXT($v + $k);",
    "REPEAT($i, 2) {|$l|}",
    "show($v * LOOSE);",
    "show(__func__[0]);",
    *hazards.C_FAMILY,
    "#ifdef NEVER_SET|$v = $e;|#else|$v -= $t;|#endif",
)
_C_LIBRARY = (
    """
#pragma once
#include <kit.h>
static int total, ticks, cells[4];
struct pair { int left, right; };
static void reset(void) { total = 7; ticks = cells[0] = cells[1] = cells[2] = cells[3] = 0; }
static void show(int value) { printf("%d ", value); }
static int tick(int value) { printf("t%d ", value); return value + ++ticks; }
static int bump(int *place) { return ++*place; }
static void swap_pair(struct pair *p) { int left = p->left; p->left = p->right; p->right = left; }
#define WHEN(c, e) ((c) ? (e) : 0)
#define ABOVE_TOTAL(v) ((v) > total)
#define RETURN_IF(c, e) do { if (c) return e; } while (0)
#define TWICE(s) do { s; s; } while (0)
#define SHOW_TEXT(e) printf("%s=%d ", #e, e)
#define REPEAT(i, n) for (int i = 0; i < (n); i++)
#define LOOSE 1 + 2
"""
    + hazards.C_LIBRARY
)
_INCLUDE = '#include "library.h"||$g'
_WORK = "int work(int a, int b) {|int x = a + 1, y = $k;|$b|show($v);|return $e;|}"
_CALLS = "show(%s(0, 1));|show(%s(3, -2));|show(%s(9, 4));|show(total + cells[1]);".replace("%s", "work")
_LEDGER = (
    "void note(int amount) {|sum += tick(amount);|if (amount > best) {|best = amount;|}|}",
    "int spread() {|return sum - best;|}",
)

C = Dialect(
    _C_LIBRARY,
    (f"{_INCLUDE}static {_WORK}||void run(void) {{|{_CALLS}|}}",),
    (*_COMMON, *_C_FAMILY, "total = $t;", *hazards.C),
    ("total", "cells[$v & 3]"),
)

CPP = Dialect(
    _C_LIBRARY
    + hazards.CPP_LIBRARY
    + """
struct Guard {
  explicit Guard(int id) : id_(id) { printf("+%d ", id); }
  Guard(const Guard &other) : id_(other.id_) { printf("copy%d ", id_); }
  ~Guard() { printf("-%d ", id_); id_ = -1; }
  int id() const { return id_; }
  const int *place() const { return &id_; }
  int id_;
};
struct Tag { int id = ++ticks; ~Tag() { printf("~%d ", id); } };
static int pick(int &value) { return ++value; }
static int pick(const int &value) { return -value; }
static int kind(int) { return 1; }
static int kind(long) { return 2; }
static int kind(char) { return 3; }
static int risky(int value) { if (value % 3 == 0) throw value; return value; }
""",
    (
        f"{_INCLUDE}static {_WORK}||void run() {{|{_CALLS}|}}",
        _INCLUDE + "class Program {|public:|explicit Program(int start) : sum(start), runs(0) {|}"
        f"|void go() {{|note(work(++runs, 1));|show(work(3, spread()) + last());|}}|private:|{_WORK}"
        f"|int runs0() {{|return runs;|}}|int sum;|Tag first;|int best = 0;|Tag second;"
        f"|{'|'.join(_LEDGER)}|int runs;|int last() {{|return second.id + sum;|}}|}};"
        "||void run() {|Program(5).go();|}",
    ),
    (
        *_COMMON,
        *_C_FAMILY,
        *hazards.CPP,
        "Guard $n($e);|$b|show($n.id());",
        "{|Guard $n($e);|if ($c) return $n.id();|show($t);|}",
        "show(Guard($e).id() + 1);|show(*Guard($k).place());",
        "const Guard &$n = Guard($e);|show($n.id() * 2);",
        "int &$n = $w;|$n += $k;|show($w);",
        "show(pick($v));|show(pick($e + 1));|show(pick(cells[$k & 3]));",
        "char $n = $k;|show(kind($n) + kind($n + $n) * kind($v + 1L));",
        "try {|$w = $e;|Guard $n($w);|$w += risky($e);|$b|} catch (int $i) {|show($w + $i);|}",
        "auto $n = [&]() { return ++$w; };|$w = $e;|show($n());|show($w + 1);",
        "auto $n = [=](int $m) { return $m + $w; };|$w += $k;|show($n($e));",
        "for (int &$n : cells) {|$n += $v;|$l|}",
        "const int $n = $k;|int $m[$n + 1] = {};|show(sizeof($m) + $m[$n]);",
    ),
    ("total", "cells[$v & 3]"),
)

JAVA = Dialect(
    hazards.JAVA_LIBRARY
    + """
class Base {
  static int total, ticks;
  static int[] cells;
  static void reset() { total = 7; ticks = 0; cells = new int[4]; }
  static void show(Object value) { System.out.print(value + " "); }
  static int tick(int value) { show("t" + value); total++; return value + ++ticks; }
  static int kind(long value) { return 2; }
  static int kind(char value) { return 3; }
  static int kind(Object value) { return 4; }
  static int risky(int value) throws Refused { if (value % 3 == 0) throw new Refused(); return value; }
  static int apply(Step step, int value) { return step.on(value); }
}
interface Step { int on(int value); }
class Refused extends Exception { }
class Guard implements AutoCloseable {
  final int id;
  Guard(int id) { this.id = id; Base.show("+" + id); }
  public void close() { Base.show("-" + id); }
}
""",
    (
        f"class Program extends Base {{|$gprivate {_WORK}||void run() {{|{_CALLS}|}}|}}",
        f"final class Program extends Base {{|$gprivate int runs;|private int sum = 5;|private int best;"
        f"|{'|'.join('private ' + each for each in _LEDGER)}|private {_WORK}"
        "|void run() {|note(work(++runs, 1));|show(work(3, spread()));|}|int runs0() {|return runs;|}|}",
    ),
    (
        *_COMMON,
        *hazards.JAVA,
        "total += $t;",
        "$v = $w++ + $w * tick($e) - total;",
        'show($v + $v + "px" + $t);',
        'show("a" + $k == "a" + 5);',
        "int[] $n = $c ? cells : null;|show($n != null && $n.length > $k ? $n[0] : -1);",
        "try {|$w = $e;|$w += risky($e);|$b|} catch (Refused $n) {|show($w);|}",
        "try {|$w++;|$w = cells[$e] + 9 / $v;|} catch (RuntimeException $n) {|show($n.getClass());|}",
        "try {|$w = $t;|if ($c) return $w;|} finally {|show($w++);|}",
        "try (Guard $n = new Guard($e)) {|$b|show($n.id);|}",
        "int $n = $e;|show(apply($m -> $m + $n * 2, $t));",
        "int $n = $e;|show(new Step() {|public int on(int $m) {|return $m - $n;|}|}.on($t));",
        "$n:|for (int $i : cells) {|for (int $m = 0; $m < 2; $m++) {|if ($c) continue $n;|$l|}|}",
        'Object $n = $c ? "text" : 1;|if ($n instanceof String $m && $m.length() > $k) {|show($m);|}',
        "char $n = 'a' + $k;|byte $m = 1 + 2;|show(kind($n) + kind($n + $m) * kind((Integer) $v));",
        "{|int ticks = $v;|show(ticks + Base.ticks);|}",
        "int $d = switch ($e & 1) {|case 0 -> $t;|default -> {|$v++;|yield $e;|}|};",
    ),
    ("total", "cells[$v & 3]"),
)

DIALECTS = {"c": C, "cpp": CPP, "java": JAVA}
