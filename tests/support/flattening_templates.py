"""Statements for the random programs on which the refactorings of `if`, and Inline Variable, apply."""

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
