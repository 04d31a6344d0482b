"""Reads what a model wrote. It takes any text, and trusts none of it."""

from __future__ import annotations

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

from refactorscore.llm.advice import OTHER_KINDS, Refactoring
from refactorscore.llm.backend import plain
from refactorscore.llm.prompts import REWRITE
from refactorscore.refactor.action import RefactoringKind
from refactorscore.smells.registry import RULES

_LONGEST_REASON = 300
_MOST_JSON_STARTS = 50
_REASONING = re.compile(r"\A\s*<(think|thinking|reasoning)>.*?(?:</\1>|\Z)|\A.*?^\s?</think>", re.S | re.M)
_FENCED = re.compile(
    r"^[ \t]*(`{3,}+)[\w+#]*+[ \t]*\n(.*?)\n[ \t]*\1|(`{3,}+)\w*+\n(.*?)\3|<pre>(.*?)</pre>", re.S | re.M
)
_HEADING = re.compile(
    r"\b(class|method|function)[ -]level (?:of|for|in) \W{0,3}((?>(?:\w+(?:::|\.))*)~?\w+)", re.I
)
_DEFINITIONS = re.compile(r"reference standard", re.I)
_SMELLS = {rule.title.lower(): rule.id for rule in RULES.values()} | {
    "god class": "blob",
    "duplicate code": "duplicated-code",
}
_SMELL = re.compile(
    rf"(?:^|[:;.])[\W\d]{{0,12}}\b({'|'.join(_SMELLS)})s?\b(?:\W{{0,6}}because\b)?[\s*:.,—-]*+", re.I
)
_CLEAN = re.compile(r"\bclean\b|\bno (?:\w+ )?smell", re.I)
_REFACTORINGS = {each.lower(): each for each in Refactoring} | {
    **dict.fromkeys(("extract function", "decompose conditional"), Refactoring.EXTRACT_METHOD),
    "extract constant": Refactoring.EXTRACT_VARIABLE,
    "rename function": Refactoring.RENAME_METHOD,
}
_REFACTORING = re.compile(
    rf"\b(?:{'|'.join(name for name in _REFACTORINGS if name != 'none')})\b|(?:^|\bis )\W*none\b"
)
_CODE_AFTER_LEAD = re.compile(r"after refactoring:\s*\n(.*[};])", re.S | re.I)


@dataclass(frozen=True)
class Claim:
    declaration: str
    smell: str
    """A rule's id."""
    reason: str


@dataclass(frozen=True)
class StatedStep:
    refactoring: Refactoring | RefactoringKind
    code: str
    name: str
    lines: tuple[int, int] | None = None
    """The first and the last, from 1."""

    @property
    def label(self) -> str:
        kind = self.refactoring
        return kind.value if isinstance(kind, Refactoring) else kind.label.title()

    def as_json(self) -> str:
        lines = "-".join(map(str, self.lines or ()))
        return json.dumps({"refactoring": self.label, "lines": lines, "code": self.code, "name": self.name})


@dataclass(frozen=True)
class RefactoringAnswer:
    plans: list[list[StatedStep]]
    """Alternatives, each a list of steps."""
    rewrite: str | None


def read_review(text: str) -> list[Claim] | None:
    """None if it is no review at all."""
    text = _DEFINITIONS.split(without_reasoning(text))[0]
    claims, declaration = [], None
    for line in text.split("\n"):
        if heading := _HEADING.search(line):
            declaration, line = heading[2], line[heading.end() :]
        smell = _SMELL.search(line.replace("_", " ").replace("-", " "))
        if declaration and smell and (rule := _SMELLS.get(smell[1].lower())):
            claims.append(Claim(declaration, rule, plain(line[smell.end() :], _LONGEST_REASON)))
    return claims if claims or declaration or _CLEAN.search(text) else None


def read_refactoring(text: str) -> RefactoringAnswer | None:
    """Plans in JSON, or the paper's form: a refactoring's name and the new code. None if it is neither."""
    text = without_reasoning(text).replace("\r\n", "\n")
    blocks = [match[2] or match[4] or html.unescape(match[5] or "") for match in _FENCED.finditer(text)]
    # JSON inside rewritten code, as in a string or a comment, is not the answer.
    code = [block for block in blocks if block.strip() and not block.lstrip().startswith(("{", "["))]
    if not code or text.lstrip().startswith(("{", "[")):
        for stated in _json_values(text):
            if answer := _plans(stated):
                return answer
    if code:
        return RefactoringAnswer([], code[-1] if _repeats(code) else "\n\n".join(code))
    if read_choice(text) is Refactoring.NONE:
        return RefactoringAnswer([], None)
    unfenced = _CODE_AFTER_LEAD.search(text) if "```" not in text else None
    return RefactoringAnswer([], unfenced[1]) if unfenced else None


def read_choice(text: str) -> Refactoring | None:
    found = _REFACTORING.search(re.sub("[_-]", " ", without_reasoning(text).partition("```")[0].lower()))
    return _REFACTORINGS.get(found[0], Refactoring.NONE) if found else None


def read_name(text: str) -> str:
    """Empty unless the answer is one name."""
    found = re.fullmatch(r"\W*([A-Za-z]\w*)\W*", without_reasoning(text), re.ASCII)
    return found[1] if found else ""


def read_names(text: str) -> dict[str, str]:
    """The entries of the answer's first JSON object whose values are names."""
    stated = next((each for each in _json_values(without_reasoning(text)) if isinstance(each, dict)), {})
    return {old: name for old, new in stated.items() if isinstance(new, str) and (name := read_name(new))}


def without_reasoning(text: str) -> str:
    return _REASONING.sub("", text, count=1).strip()


def _repeats(blocks: list[str]) -> bool:
    """As when a model shows the code before and after."""
    heads = [
        {line.strip() for line in block.split("\n") if line.rstrip().endswith("{") and "(" in line}
        for block in blocks
    ]
    return bool(heads[0] & heads[-1])


def _json_values(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(strict=False)
    for start in islice(re.finditer(r'\{\s*"|\[\s*\{', text), _MOST_JSON_STARTS):
        try:
            yield decoder.raw_decode(text, start.start())[0]
        except (ValueError, RecursionError):
            continue


def _plans(stated: Any) -> RefactoringAnswer | None:
    """`steps` is one plan. `plans`, or a bare list, holds alternatives."""
    listed = stated.get("plans", [stated]) if isinstance(stated, dict) else stated
    if not isinstance(listed, list):
        return None
    plans, rewrite, declines = [], None, not listed
    for plan in listed:
        entries = plan.get("steps", [plan]) if isinstance(plan, dict) else None
        declines |= entries == []
        steps = []
        for entry in (
            (each for each in entries if isinstance(each, dict)) if isinstance(entries, list) else ()
        ):
            kind, code, name = (_text(entry.get(key)) for key in ("refactoring", "code", "name"))
            other, lines = OTHER_KINDS.get(re.sub("[_-]", " ", kind.lower())), _lines(entry.get("lines"))
            refactoring = other or read_choice(kind)
            is_new_code = refactoring and not (name or other or lines)
            if code and (kind.lower() == REWRITE.lower() or is_new_code):
                rewrite = rewrite or code
            elif refactoring is Refactoring.NONE:
                declines = True
            elif refactoring and (code or lines):
                steps.append(StatedStep(refactoring, code, name.strip(), lines))
        if steps:
            plans.append(steps)
    return RefactoringAnswer(plans, rewrite) if plans or rewrite or declines else None


def _text(value: object) -> str:
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _lines(value: object) -> tuple[int, int] | None:
    """From "3-9", "3", 3 or [3, 9]."""
    numbers = [int(each) for each in re.findall("[0-9]{1,9}", str(value))]
    return (min(numbers), max(numbers)) if numbers else None
