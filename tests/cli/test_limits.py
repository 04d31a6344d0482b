"""Text past the limits, or odd within them, under a cap on memory and CPU time."""

import json
import resource
import subprocess
import sys

import pytest

SHAPES = {
    "large.c": ("int a;\n" * 2_400_000, "over the limit of 16 MiB"),
    "wide.c": ("int a;\nint b[] = {" + "1," * 600_000 + "};\n", "line 2 has 1,200,013 bytes, over the limit"),
    "braces.c": ("void f() " + "{\n" * 300_000, "brackets nest 300,000 deep"),
    "Parentheses.java": (
        "class A { int a = " + "(" * 50_000 + "1" + ")" * 50_000 + "; }",
        "brackets nest 50,001 deep",
    ),
    "unclosed.cpp": ('R"(\n' * 100_000, "s of CPU time"),
    "suppressed.c": (
        "".join(
            f"int f{n}(int a) {{ return a * {n}; }} // refactorscore: ignore[blob]\n" for n in range(9_000)
        ),
        None,
    ),
    "table.c": ("int b[] = {" + "1," * 100_000 + "};\n", None),
    "closing.c": ("}\n" * 20_000, None),
    "comment.c": ("/* " * 100_000, None),
    "quotes.cpp": ('R"(' * 1_500, None),
    "angles.cpp": ("a<" * 5_000 + ";", None),
    "conditionals.c": ("#if A\n" * 5_000, None),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2 * 2**30,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (120,) * 2)


@pytest.mark.slow
def test_each_file_is_analysed_or_refused_with_its_limit(tmp_path):
    for name, (text, _) in SHAPES.items():
        (tmp_path / name).write_text(text)
    command = [
        sys.executable,
        "-m",
        "refactorscore",
        "check",
        "--no-cache",
        "--jobs",
        "1",
        "--format",
        "json",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, preexec_fn=cap)
    assert "Traceback" not in done.stderr
    result = json.loads(done.stdout)
    reasons = {each["path"]: each["reason"] for each in result["skipped"]}
    assert {each["path"] for each in result["files"]} == {
        name for name, (_, reason) in SHAPES.items() if not reason
    }
    assert [name for name, reason in reasons.items() if SHAPES[name][1] not in reason] == []
