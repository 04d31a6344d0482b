"""Applies every offered action to a program, and runs all the results in one go."""

import difflib
import random
import re
import subprocess
from collections import defaultdict
from dataclasses import dataclass

from refactorscore.refactor.action import Action, RefactoringKind, RefusedError
from refactorscore.refactor.catalog import actions_at, actions_for
from refactorscore.semantic.names.standard_names import KEYWORDS
from refactorscore.syntax.languages import Language
from refactorscore.text.snapshot import Span
from support.program_templates import DIALECTS
from support.programs import program
from support.refactoring import marked

_WORD = re.compile(r'"[^"\n]*"|^#\w+|\b[A-Za-z_]\w*', re.M)
_RISKY_NAMES = ("total", "x", "a", "ticks", "v0", "v1", "kind", "tick", "cells", "sum")
_PATIENCE_SECONDS = 60
_FAST_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")


@dataclass(frozen=True)
class Variant:
    seed: int
    original: str
    text: str
    kind: RefactoringKind | None = None
    title: str = "The original"

    def describe(self, problem):
        diff = difflib.unified_diff(self.original.splitlines(), self.text.splitlines(), lineterm="", n=99)
        return (
            "\n".join((f"Seed {self.seed}: {self.title}: {problem}", *diff))
            if self.kind
            else f"{problem}\n{self.text}"
        )


def _selections(parsed):
    """Every node, and every run of statements or members."""
    grammar = parsed.grammar
    nodes, spans = [parsed.tree.root_node], set()
    for node in nodes:
        children = node.named_children
        nodes += children
        spans.add(Span(*node.byte_range))
        if node.parent and node.type in grammar.blocks | grammar.cases | grammar.declaration_lists:
            spans |= {
                Span(first.start_byte, last.end_byte)
                for at, first in enumerate(children)
                for last in children[at:]
            }
    return sorted(spans)


def variants(language, seed):
    """The original, then each action's result under its default name, and under a name that may clash."""
    text, library = program(language, seed), "Base.java" if language == "java" else "library.h"
    parsed, _, workspace = marked(text, language, {library: DIALECTS[language].library})
    actions = [each for span in _selections(parsed) for each in actions_at(parsed, span, workspace)]
    for function in parsed.functions:
        actions += actions_for(parsed, "long-method", function.name_span, None, workspace)
    found, choose = {text: Variant(seed, text, text)}, random.Random(seed).choice
    for action in actions:
        for name in (action.default_name, choose(_RISKY_NAMES)) if isinstance(action, Action) else ():
            try:
                [file] = action.edits(name)
            except RefusedError:
                continue
            result = file.after.data.decode()
            found.setdefault(result, Variant(seed, text, result, action.kind, f"{action.title} ({name})"))
    return list(found.values())


def _isolated(language, text, number):
    """The text with its own top-level names, and the statement that runs it."""
    if language == "java":
        return re.sub(r"\bProgram\b", f"Program{number}", text), f"new Program{number}().run();"
    if language == "cpp":
        return f"namespace n{number} {{\n{text} }}\n", f"n{number}::run();"
    shared = {*_WORD.findall(DIALECTS["c"].library), *KEYWORDS[Language.C], "__func__", "NEVER_SET"}
    own = {
        name for pair in re.findall(r"^(?:#define|struct) (\w+)|^\w.*?(\w+)\(", text, re.M) for name in pair
    } - shared
    own.update(*map(_WORD.findall, re.findall(r"^enum (\w+ \{[^}]*)", text, re.M)))
    text = _WORD.sub(lambda word: word[0] + f"_n{number}" * (word[0] in own), text)
    return text, f"run_n{number}();"


def _source(language, texts):
    """One file, and the variant that each of its lines belongs to."""
    library = DIALECTS[language].library
    owners, pieces, calls = [None] * (library.count("\n") + 1), [library], []
    for number, original in enumerate(texts):
        text, call = _isolated(language, original, number)
        pieces.append(text)
        owners += [number] * text.count("\n")
        calls.append(call)
    if language == "java":
        parts = [
            " ".join(f'reset(); show("\\n=="); {call}' for call in calls[at : at + 500])
            for at in range(0, len(calls), 500)
        ]
        methods = "".join(f"static void part{number}() {{ {part} }}" for number, part in enumerate(parts))
        starts = " ".join(f"part{number}();" for number in range(len(parts)))
        pieces.append(
            f"class Main extends Base {{ {methods} public static void main(String[] a) {{ {starts} }} }}"
        )
    else:
        body = " ".join(f'reset(); printf("\\n== "); fflush(0); {call}' for call in calls)
        pieces.append(f"int main(void) {{ {body} return 0; }}")
    return "".join(pieces), owners


def _commands(language):
    if language == "java":
        compiler = ["javac", *(f"-J{each}" for each in _FAST_JVM), "-proc:none", "-g:none", "-nowarn"]
        return "Main.java", compiler, ["java", *_FAST_JVM, "-cp", ".", "Main"]
    flags = ["-fwrapv", "-Werror=return-type", "-pedantic-errors", "-o", "main"]
    if language == "cpp":
        return "main.cpp", ["g++", "-std=c++17", *flags], ["./main"]
    return "main.c", ["gcc", "-std=c11", *flags], ["./main"]


def failures(language, all_variants, folder):
    """A description of each variant that does not compile, or that prints other things than its original."""
    name, compiler, runner = _commands(language)
    source, owners = _source(language, [each.text for each in all_variants])
    (folder / name).write_text(source)
    built = subprocess.run([*compiler, name], cwd=folder, capture_output=True, text=True, check=False)
    if built.returncode:
        errors = defaultdict(list)
        for line, message in re.findall(rf"^{name}:(\d+):(?:\d+:)? error: (.*)", built.stderr, re.M):
            errors[owners[int(line)] if int(line) < len(owners) else None].append(message)
        if None in errors or not errors or any(all_variants[each].kind is None for each in errors):
            return [built.stderr]
        rest = [each for number, each in enumerate(all_variants) if number not in errors]
        broken = [all_variants[number].describe(messages[0]) for number, messages in errors.items()]
        return broken + failures(language, rest, folder)
    try:
        ran = subprocess.run(runner, cwd=folder, capture_output=True, timeout=_PATIENCE_SECONDS, check=False)
        printed, problem = ran.stdout, ran.returncode and f"crashes: {ran.stderr.decode()}"
    except subprocess.TimeoutExpired as error:
        printed, problem = error.stdout, "never ends"
    outputs = re.sub(r"_n\d+", "", printed.decode()).split("\n== ")[1:]
    if problem:
        return [all_variants[len(outputs) - 1].describe(problem)]
    expected = {
        each.seed: output for each, output in zip(all_variants, outputs, strict=True) if not each.kind
    }
    return [
        each.describe(f"prints\n{output}\ninstead of\n{expected[each.seed]}")
        for each, output in zip(all_variants, outputs, strict=True)
        if output != expected[each.seed]
    ]
