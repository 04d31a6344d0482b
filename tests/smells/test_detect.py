import re
from dataclasses import replace
from inspect import cleandoc

import pytest

from refactorscore.smells.detect import find_smells
from refactorscore.smells.file import SmellMemo
from refactorscore.smells.registry import RULES, default_options
from support.smells import DESIGNITE, EVERY_RULE, JAVA, C, indexed, parsed, run

LOW_LIMITS = {
    rule.id: {**DESIGNITE.get(rule.id, rule.options), **(rule.example.options or {})}
    for rule in RULES.values()
}
each_example = pytest.mark.parametrize("example", [rule.example for rule in RULES.values()], ids=RULES)


@each_example
def test_layout_changes_no_finding(example):
    def found(text):
        file = parsed(text, example.language)
        return [
            (each.message, each.value, file.snapshot.line_of(each.span.start), file.text(each.span).split())
            for each in run(file, LOW_LIMITS)
        ]

    text = cleandoc(example.before)
    expected = found(text)
    assert expected
    for variant in (
        *(text.replace("\n", line_end) for line_end in ("\r\n", "\r", "  \n")),
        *(re.sub(r"(?m)^ +", indent, text) for indent in ("", "\t", " " * 150)),
    ):
        assert found(variant) == expected


@each_example
def test_memo_changes_no_finding_while_code_is_typed(example):
    text, memo, file = cleandoc(example.before), SmellMemo(), None
    versions = [text[:end] for end in range(0, len(text), 23)]
    for version in (*versions, text, "// é\n" + text, text + "\n" + text, cleandoc(example.after), text):
        file = parsed(version, example.language, file)
        assert run(file, LOW_LIMITS, memo=memo) == run(parsed(version, example.language), LOW_LIMITS)


def test_memo_notices_options_comments_and_the_index():
    text = """class A implements B {
        public void f() { throw new UnsupportedOperationException(); }
        int g(int n) { try { h(); } catch (E e) {    } return n * 37; }
    }"""
    memo, versions = SmellMemo(), [None]

    def rules(text, options=EVERY_RULE, **context):
        versions.append(parsed(text, JAVA, versions[-1]))
        return {each.rule for each in run(versions[-1], options, memo=memo, **context)}

    assert rules(text) == {"magic-number", "empty-catch-clause"}
    assert rules(text.replace("{    }", "{/**/}")) == {"magic-number"}
    assert rules(text, {"magic-number": {**EVERY_RULE["magic-number"], "allowed": [37]}}) == set()
    assert rules(text, is_test=True) == set()
    assert "rebellious-hierarchy" in rules(text, index=indexed({"B.java": "interface B { void f(); }"}))


def test_only_changed_functions_are_checked_again(monkeypatch):
    checked = []
    spy = replace(RULES["long-method"], check_function=lambda body, _: checked.append(body.name) or [])
    monkeypatch.setitem(RULES, spy.id, spy)
    file = None
    for start in ("void f() { a(); }", "void f() { aa(); }", "int x; void f() { aa(); }"):
        run(file := parsed(start + " void g() { b(); }", C, file), default_options())
    assert checked == ["f", "g", "f"]


def test_a_rule_that_crashes_loses_only_its_own_result(monkeypatch, caplog):
    monkeypatch.setitem(RULES, "long-method", replace(RULES["long-method"], check_function=lambda *_: 1 / 0))
    file = parsed("int f(int n) { return n * 37; }", C)
    assert [each.rule for each in find_smells(file, EVERY_RULE, index=None, is_test=False)] == [
        "magic-number"
    ]
    assert "long-method failed" in caplog.text


def test_code_that_did_not_parse_is_not_judged():
    text = """
        class Broken { int a, b, c, d, e; void f( { } }
        class Half { int f(int n) { int = = ; return n * 41; } int g(int n) { return n * 37; } }
    """
    file = parsed(text, JAVA)
    assert [file.text(each.span) for each in run(file, DESIGNITE)] == ["37"]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("int x = " + "+".join(["37"] * 3000) + ";", "long-statement"),
        ("if (" + "&&".join(f"a{n}" for n in range(3000)) + ") g();", "complex-conditional"),
        ("".join(f"if (n == {n}) g(); else " for n in range(600)) + "g();", "complex-method"),
    ],
    ids=["terms", "operands", "else-if"],
)
def test_deep_trees(statements, expected):
    assert expected in {each.rule for each in run(parsed(f"void f(int n) {{ {statements} }}", C), EVERY_RULE)}
