"""Pieces of random programs for Extract Function over several exits and several results."""

from dataclasses import replace

from support.program_templates import DIALECTS

_LOOP = "for (int $i = 0; $i < 3; $i++) {|%s|}"
COMMON = (
    "if ($c) return -1;|$v += $t;|if ($c) {|show($v);|return -2;|}",
    "if ($c) return $k;|int $d = $t;|show($d);|if ($c) return $w++;|show($d + $w);",
    "int $n = $t;|int $m = $n + $w++;|show($m - $n);",
    "int $n = $t;|if ($n != 0) return $n;|$v++;",
    "int $n = $e;|if ($c) return 0;|int $m = $t;|if ($c) return 0;|show($n * $m);",
    _LOOP % "if ($c) continue;|$v += $t;|if ($c) break;|int $n = $e;|if ($c) return $n;|show($n);",
    _LOOP % "int $n = $t;|if ($c) continue;|show($n + $v++);",
    _LOOP % "switch ($e & 3) {|case 0:|$v++;|continue;|case 1:|if ($c) break;|return $t;|default:|$v--;|}|$b",
    _LOOP % "if ($c) {|$v = $t;|break;|} else if ($c) {|continue;|} else {|return $e;|}",
    "if ($c) {|$w = $t;|} else if ($c) {|show($v);|$w = $e;|} else {|$w = $k;|}|show($w);",
    "int $n;|int $m;|$n = $t;|for ($m = 0; $m < 2; $m++) {|show($m + $n);|}|$n = $t;|show($n);",
    "int $n;|" + _LOOP % "$n = $t;|show($n);|if ($c) {|$w = $n;|continue;|}|$w = $e;",
    "if ($c) return -1;|show($t);|if ($c) return -1;",
    "int $n = 3;|show($t);|if ($c) $n += $t;|show($n);|" + _LOOP % "if ($c) $n += 2;|show($n);",
)
_LAST_CASES = (
    "switch (a & 3) {|case 0:|if (a > 8) return a + 1;|show(a);|break;|case 1: {|if (a > 12) break;"
    "|if (a < 5) return -a;|show(-a);|break;|}|default:|show(a * 2);|if (a > 6) return 9;|%s}"
)
_LAST_BRANCHES = "if (a > 9) {|show(a);|if (a > 12) return a;|} else {|show(-a);|if (a < 4) return 2 * a;|}"
COMMON += tuple(
    f"static int $f(int a) {{|{choice}|return 7;|}}|>>show($f($e));|show($f($t & 15));"
    for choice in (_LAST_CASES % "break;|", _LAST_CASES % "", _LAST_BRANCHES)
)
C_FAMILY = (
    "{|int $m = 0;|if ($c) {|$m = -1;|goto $n;|}|$v += $t;|if ($c) {|$m = $k;|goto $n;|}|$m = 0;|show($v);"
    "|$n:|show($m);|}",
    "{|int $m = $t;|if ($m != 0) goto $n;|$m = $t;|if ($m < 0) goto $n;|$m = $w++;|$n:|show($m + $w);|}",
    "{|if ($c) goto $n;|$v++;|if ($c) goto $m;|if ($c) return $e;|show($t);|$n:|show($v);|$m:|show($v);|}",
    "#ifndef NEVER_SET|if ($c) return $t;|$v += $e;|show($v);|#else|$v--;|#endif",
    "RETURN_IF($c, -3);|show($t);|if ($c) return $k;|RETURN_IF($c, $k);|int $d = $t;|RETURN_IF($c, 0);",
    "static int $f(int value) {|show(value);|return -1;|}|>>if ($c) return $f($e);|if ($c) return -1;|$v++;",
    "int $n[3] = {$e, 0, 0};|$n[1] = $t;|show($n[sizeof $n / sizeof $n[0] - 2] + (int)sizeof($n));",
    "typedef unsigned $n;|$n $m = ($n)$e & 7;|show($t);|show((int)($m + ($n)$k));|show((int)$m);",
)
CPP = (
    "struct $hStatus {|int code;|static $hStatus OK() { return {0}; }|static $hStatus Busy() { return {1}; }"
    "|bool ok() const { return !code; }|};||static $hStatus $f(int a) {|$hStatus s = $hStatus::OK();|show(a);"
    "|if (a > 7) return $hStatus::Busy();|s = $hStatus{a % 2};|if (!s.ok()) return s;|show(-a);"
    "|s = $hStatus{a % 3};|show(s.ok());|return s;|}|>>show($f($e).code);",
    "std::string $n;|show($t);|if ($c) $n += 'a';|$n += 'b';|show((int)$n.size());",
    "auto $n = [&](int x) { return x + $v++; };|auto $m = std::make_pair($t, 1);|show($n($e));"
    "|if ($c) $m.first += $n(2);|show($m.first + $m.second);",
    "Guard $n($e);|if ($c) return $n.id();|show($t);",
    "const int $n = $t;|const int $m = $t;|show(pick($n) + $m);",
    "try {|if ($c) return risky($e);|$w = $e;|$w += risky($e);|} catch (int $i) {|show($w + $i);|}",
)
JAVA = (
    "$n:|" + _LOOP % "for (int $m = 0; $m < 2; $m++) {|if ($c) continue $n;|$v++;|if ($c) break $n;|$l|}",
    'String $n = "s" + $t;|char $m = (char) ($k + 70);|if ($c) return $m;|show($n + $m);',
    "try {|if ($c) return risky($e);|$v++;|} catch (Refused $n) {|show($v);|}",
)


def dialect(language):
    """The language's usual library and frames, with only these statements."""
    own = {"c": C_FAMILY, "cpp": (*C_FAMILY, *CPP), "java": JAVA}[language]
    return replace(DIALECTS[language], statements=(*COMMON, *own))
