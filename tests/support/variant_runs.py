"""Compiles and runs many variants of random programs in one go, and compares each with its original."""

import os
import re
import subprocess
from collections import Counter, defaultdict
from typing import NamedTuple

from refactorscore.semantic.names.standard_names import KEYWORDS
from refactorscore.syntax.languages import Language
from support.program_templates import DIALECTS, OUTSIDE
from support.variants import Variant

_WORD = re.compile(r'"[^"\n]*"|^#\w+|\b[A-Za-z_]\w*', re.M)
_ONLY_IN_MACROS = {"reply"}
"""Words of the library that it does not declare, so that a variant may give one to a function."""
_PATIENCE_SECONDS = 30
_FAST_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xshare:auto")
_C_FLAGS = (
    *("-Wall", "-Wextra", "-pedantic-errors", "-Werror=return-type", "-fwrapv", "-I.", "-isystem", OUTSIDE),
    *("-fsanitize=address,undefined", "-fno-sanitize-recover=all"),
    # Each message must carry the line of the variant, even if it comes from a macro.
    *("-ftrack-macro-expansion=0", "-fno-diagnostics-show-caret", "-o", "main"),
)
_JAVA_FLAGS = (
    "-proc:none",
    "-g:none",
    "-Xlint:all,-auxiliaryclass",
    "-Xmaxwarns",
    "999999",
    "-Xmaxerrs",
    "9999",
)
_COMMANDS = {
    "c": (["gcc", "-std=c11", *_C_FLAGS, "main.c"], ["./main"]),
    "cpp": (["g++", "-std=c++20", *_C_FLAGS, "main.cpp"], ["./main"]),
    "java": (
        ["javac", *(f"-J{each}" for each in _FAST_JVM), *_JAVA_FLAGS, "main.java"],
        ["java", *_FAST_JVM, "-cp", ".", "Main"],
    ),
}
_ENVIRONMENT = {"ASAN_OPTIONS": "detect_stack_use_after_return=1:detect_leaks=0:symbolize=0", "LC_ALL": "C"}
_MESSAGE = re.compile(
    r"^(?:main\.\w+:(\d+)|\S+?:\d+):(?:\d+:)? +(error|warning|required from here)(.*)", re.M
)
_UNLINKED = re.compile(r"in function `[^']*?n(\d+)\b[^']*':\n.*?(undefined reference.*)")
_WARNING_KIND = re.compile(r"\[(?:-W)?([a-z][\w+-]*)=?\](?=$| [a-zA-Z])")


class Failure(NamedTuple):
    variant: Variant
    problem: str

    def __str__(self):
        return self.variant.describe(self.problem)


def failures(language, variants, folder):
    """The variants that do not compile, draw a new warning, or act unlike their original."""
    errors, warnings = _compile(language, variants, folder)
    if errors:
        assert all(variants[each].kind for each in errors), f"An original does not compile: {errors}"
        rest = [each for number, each in enumerate(variants) if number not in errors]
        return [Failure(variants[number], text) for number, text in errors.items()] + failures(
            language, rest, folder
        )
    outputs = _run(language, len(variants), folder)
    originals = {each.seed: number for number, each in enumerate(variants) if not each.kind}
    found = []
    for number, variant in enumerate(variants):
        original = originals[variant.seed]
        assert "\0" not in outputs[original], variant.describe(outputs[original])
        if outputs[number] != outputs[original]:
            found.append(Failure(variant, f"prints\n{outputs[number]}\ninstead of\n{outputs[original]}"))
        elif new := _new_warnings(warnings[number], warnings[original]):
            found.append(Failure(variant, f"draws a new warning{new[-1]}"))
    return found


def _new_warnings(after, before):
    """A warning that only changed its names is not new, nor is a copy of one, as inlining makes."""
    gained = Counter(map(_kind_of, after)) - Counter(map(_kind_of, before))
    return [each for each in after if _kind_of(each) in gained and each not in before]


def _kind_of(warning):
    return found[1] if (found := _WARNING_KIND.search(warning)) else warning


def _isolated(language, text, number):
    """The text with its own top-level names, and the expression that runs it."""
    if language == "java":
        return re.sub(r"\bProgram\b", f"Program{number}", text), f"new Program{number}().run()"
    if language == "cpp":
        return f"namespace n{number} {{\n{text}}}\n", f"n{number}::run"
    heads = " ".join(re.findall(r"^\w.*", text, re.M))
    own = {*re.findall(r"^#define (\w+)", text, re.M), *re.findall(r"\b([A-Za-z]\w*)\(", heads)}
    own |= {*re.findall(r"^struct (\w+)", text, re.M), *re.findall(r"\bTopv\d+\b", text)}
    own.update(*map(_WORD.findall, re.findall(r"^enum (\w+ \{[^}]*)", text, re.M)))
    own -= {*_WORD.findall(DIALECTS["c"].library), *KEYWORDS[Language.C]} - _ONLY_IN_MACROS
    return _WORD.sub(lambda word: word[0] + f"_n{number}" * (word[0] in own), text), f"run_n{number}"


def _main(language, calls):
    """It starts at the variant that its argument names, so that one crash hides no other."""
    if language != "java":
        return f"""
            static void (*const all[])(void) = {{{", ".join(calls)}}};
            int main(int count, char **words) {{
              for (int at = atoi(words[count - 1]); at < {len(calls)}; at++) {{
                reset(); printf("\\n== "); fflush(0); all[at]();
              }}
            }}
        """
    # A Java method holds at most 64 KB of code.
    cases = [f"case {number} -> {call};" for number, call in enumerate(calls)]
    parts = {f"part{at}": " ".join(cases[at : at + 500]) for at in range(0, len(cases), 500)}
    methods = (f"static void {name}(int at) {{ switch (at) {{ {each} }} }}" for name, each in parts.items())
    return f"""
        class Main extends Base {{
          {" ".join(methods)}
          public static void main(String[] words) {{
            for (int at = Integer.parseInt(words[0]); at < {len(calls)}; at++) {{
              reset(); show("\\n=="); {" ".join(f"{name}(at);" for name in parts)}
            }}
          }}
        }}
    """


def _compile(language, variants, folder):
    """The first error of each variant that has one, and the warnings of each."""
    library = DIALECTS[language].library
    (folder / "library.h").write_text(library)
    pieces, calls = [library if language == "java" else '#include "library.h"\n'], []
    owners = [None] * (pieces[0].count("\n") + 1)
    for number, variant in enumerate(variants):
        text, call = _isolated(language, variant.text, number)
        pieces.append(text)
        owners += [number] * text.count("\n")
        calls.append(call)
    (folder / f"main.{language}").write_text("".join(pieces) + _main(language, calls))
    built = _call(_COMMANDS[language][0], folder, None)
    report = built.stderr.decode()
    errors, warnings, owner = (
        {int(each): text for each, text in _UNLINKED.findall(report)},
        defaultdict(list),
        None,
    )
    # A message from inside a template follows the line that says which variant required it.
    for line, severity, text in _MESSAGE.findall(report):
        if line:
            owner = owners[int(line)] if int(line) < len(owners) else None
        if severity == "error":
            errors.setdefault(owner, f"does not compile{text}")
        elif severity == "warning" and line:
            warnings[owner].append(text)
    assert not built.returncode or errors.keys() - {None}, report
    errors.pop(None, None)
    return errors, warnings


def _run(language, count, folder):
    """What each variant prints. A NUL and the cause follow where it crashes or never ends."""
    outputs = []
    while len(outputs) < count:
        try:
            ran = _call([*_COMMANDS[language][1], str(len(outputs))], folder, _PATIENCE_SECONDS)
            printed, problem = ran.stdout, ran.returncode and f"\0crashes: {ran.stderr.decode()[:300]}"
        except subprocess.TimeoutExpired as error:
            printed, problem = error.stdout or b"", "\0never ends"
        started = re.sub(r"_n\d+", "", printed.decode(errors="replace")).split("\n== ")[1:]
        assert started, problem
        outputs += [*started[:-1], started[-1][:5000] + problem if problem else started[-1]]
    return outputs


def _call(command, folder, seconds):
    environment = os.environ | _ENVIRONMENT
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, timeout=seconds, check=False
    )
