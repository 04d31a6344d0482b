"""Pieces of random programs in which the arms of a choice hold the statements that are hard to move."""

from dataclasses import replace

from support import exit_templates

_CHOICES = (
    "switch ($e & 3) {|case 0: {|%s|break;|}|case 1:|if ($c) break;|show($t);|default:|show($e);|$v++;|}",
    "if ($c) {|%s|} else if ($c) {|$v = $t;|show($v);|} else {|show($e);|$w--;|}",
)


def dialect(language):
    exits = exit_templates.dialect(language)
    arms = [each for each in exits.statements if ">>" not in each and "$d" not in each]
    return replace(exits, statements=[_CHOICES[at % 2] % f"show($e);|{each}" for at, each in enumerate(arms)])
