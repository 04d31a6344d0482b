import pytest

from refactorscore.smells.body import Body
from refactorscore.smells.rules.complex_method import cognitive_complexity
from support.smells import CPP, DESIGNITE, JAVA, C, findings, parsed, underlined

SWITCH_EXPRESSION = """
    class Fee {
      int of(char k, boolean vip) {
        return switch (k) {
          case 'a' -> vip ? 0 : 1;
          case 'b' -> 1;
          default -> 0;
        };
      }
    }
"""


def in_function(statements, language):
    function = f"void f() {{ {statements} }}"
    return f"class A {{ {function} }}" if language is JAVA else function


def test_switch_expression():
    file = parsed(SWITCH_EXPRESSION, JAVA)
    (function,) = file.functions
    assert (function.complexity, cognitive_complexity(Body(file, function))) == (4, 3)
    assert findings("missing-default", SWITCH_EXPRESSION, JAVA, DESIGNITE["missing-default"]) == []


@pytest.mark.parametrize(
    ("language", "statements", "expected"),
    [
        (C, "if (a) g(); else if (b) g(); else g();", 3),
        (C, "if (a) g(); else { if (b) g(); }", 4),
        (C, "for (;;) { while (a) { if (b) goto out; } } out: ;", 7),
        (C, "do { g(); } while (a);", 1),
        (C, "if (a && b && c || d) g();", 3),
        (C, "switch (a) { case 1: break; case 2: break; default: break; }", 1),
        (CPP, "try { if (a) g(); } catch (...) { if (b) g(); }", 4),
        (CPP, "auto h = [&](T &&t) { if (a and b) g(); }; table[a](b);", 3),
        (JAVA, "List<?> all; outer: for (;;) { if (a) continue outer; }", 4),
        (JAVA, "each(x -> { if (x) g(); }); new R() { void r() { if (a) g(); } };", 2),
    ],
)
def test_cognitive_complexity(language, statements, expected):
    file = parsed(in_function(statements, language), language)
    assert cognitive_complexity(Body(file, file.functions[0])) == expected


def test_designite_complexity_counts_statements_only():
    options = DESIGNITE["complex-method"]
    assert findings("complex-method", in_function("if (a && b) g();" * 6, C), C, options) == []
    (finding,) = findings("complex-method", in_function("if (a) g();" * 7, C), C, options)
    assert "cyclomatic complexity of 8 (limit 7)" in finding.message


def test_long_method_weighs_branches_and_ignores_comments():
    flat, branching = "g();\n// note\n\n" * 20, "if (a[i] > b[i]) total += weight(a, i);\n" * 20
    assert underlined("long-method", in_function(flat, C), C) == []
    assert underlined("long-method", in_function(branching, C), C) == ["f"]


@pytest.mark.parametrize("weighted", [True, False])
def test_long_method_ignores_line_breaks_and_optional_braces(weighted):
    layouts = ("if (a > b) add(a, b); ", "if (a >\n b)\n{\n add(a,\n b);\n}\n")
    found = [
        findings("long-method", in_function(each * 20, C), C, {"weighted": weighted}) for each in layouts
    ]
    assert found[0] == found[1] != []


def test_long_method_names_a_test_macro_in_full():
    text = "TEST(Cart, Adds) {\n" + "if (a[i] > b[i]) add(a, i);\n" * 40 + "}"
    assert findings("long-method", text, CPP)[0].message.startswith("`TEST(Cart, Adds)` has 80 lines")


@pytest.mark.parametrize(("lines", "expected"), [(99, []), (100, ["f"])])
def test_designite_long_method(lines, expected):
    assert (
        underlined("long-method", in_function("g();\n" * lines, C), C, DESIGNITE["long-method"]) == expected
    )


def test_long_parameter_list_is_reported_where_it_is_chosen():
    parameters = ", ".join(f"int p{n}" for n in range(8))
    text = f"interface I {{ void put({parameters}); }}"
    text += f"class A implements I {{ @Override public void put({parameters}) {{}} }}"
    (finding,) = findings("long-parameter-list", text, JAVA)
    assert (finding.span.start, finding.value) == (text.index("put"), 8)
    assert len(findings("long-parameter-list", text, JAVA, {"check-overrides": True})) == 2


def test_deep_nesting_underlines_one_keyword():
    assert underlined("deep-nesting", in_function("if (a) " * 5 + "while (b) g();", C), C) == ["while"]
    assert underlined("deep-nesting", in_function("if (a) g(); else " * 9 + "g();", C), C) == []


@pytest.mark.parametrize(
    ("template", "condition", "is_reported"),
    [
        ("if ({}) g();", "a && (b || c) && !(d || e)", True),
        ("do g(); while ({});", "a && (b || c) && d && e", True),
        ("for (; {};) g();", "a and (b or c) and d and e", True),
        ("x = ({}) ? y : z;", "a && b && c && d && e && f && g", True),
        ("if ({}) g();", "a && b && c && d && e", False),
        ("if ({}) g();", "a && (c == 1 || c == 2 || c == 3 || c == 4)", False),
        ("return {};", "a && (b || c) && d && e", False),
    ],
)
def test_complex_conditional(template, condition, is_reported):
    text = in_function(template.format(condition), CPP)
    assert underlined("complex-conditional", text, CPP) == [condition] * is_reported


@pytest.mark.parametrize(
    ("language", "clause", "by_default", "by_designite"),
    [
        (JAVA, "catch (E e) {}", ["catch (E e)"], 1),
        (CPP, "catch (...) { ; }", ["catch (...)"], 1),
        (JAVA, "catch (E e) { /* best effort */ }", [], 1),
        (JAVA, "catch (E ignored) {}", [], 1),
        (JAVA, "catch (E e) { log(e); }", [], 0),
        (CPP, "catch (...) {\n#if 0\nlog();\n#endif\n}", [], 0),
    ],
)
def test_empty_catch_clause(language, clause, by_default, by_designite):
    rule, text = "empty-catch-clause", in_function(f"try {{ g(); }} {clause}", language)
    assert underlined(rule, text, language) == by_default
    assert len(findings(rule, text, language, DESIGNITE[rule])) == by_designite


@pytest.mark.parametrize(
    ("language", "statements", "by_default", "by_designite"),
    [
        (C, "switch (k) { case 1: switch (j) { default: g(); } }", ["switch (k)"], 1),
        (C, "switch (k) { case 1: { g(); default: g(); } }", [], 0),
        (C, "switch (k) { case RED: g(); }", [], 1),
        (C, "switch (k) { case 1: return; } return;", [], 1),
        (JAVA, 'switch (k) { case "a" -> g(); }', ["switch (k)"], 1),
        (JAVA, "int n = switch (k) { case RED -> 1; };", [], 0),
        (JAVA, "switch (k) { case Dog dog -> g(); case Cat cat -> g(); }", [], 0),
        (JAVA, "switch (k) { case 1 -> g(); case null, default -> g(); }", [], 0),
    ],
)
def test_missing_default(language, statements, by_default, by_designite):
    rule, text = "missing-default", in_function(statements, language)
    assert underlined(rule, text, language) == by_default
    assert len(findings(rule, text, language, DESIGNITE[rule])) == by_designite


def test_long_identifier_is_reported_where_it_is_declared():
    text = """class A {
        static const int LONG_CONSTANT = 1;
        int longerField;
        void longerMethodName(int größenwert) {
            int *longerLocal = longerField;
            longerCall(longerLocal, longerGlobal);
        }
    };"""
    assert underlined("long-identifier", text, CPP, {"max-length": 10}) == ["longerField", "longerLocal"]


def test_long_statement_ignores_tables_labels_and_strings():
    statement = "total = first +\n        second + third;"
    text = in_function(
        f'int t[] = {{{"1, " * 20}}}; g("{"x" * 40}"); switch (k) {{ case 1: {statement} }}', C
    )
    (finding,) = findings("long-statement", text, C, {"max-length": 30})
    assert (text[slice(*finding.span)], finding.value) == (statement, 31)
    assert len(findings("long-statement", text, C, {"max-length": 30, "count-strings": True})) == 2


COPY = """
    int {name}(struct list *{items}) {{
        int {total} = 0;
        for (int i = 0; i < {items}->count; i++) {{
            if ({items}->entries[i].weight > limit && {items}->entries[i].active) {{  /* {name} */
                {total} += {items}->entries[i].weight * scale({items}, i);
                {call}("{name}", {total});
            }}
        }}
        return {total};
    }}
"""


def test_duplicated_code_relates_each_copy_whatever_its_variables_are_called():
    text = "".join(COPY.format(name=f"f{n}", items=f"list{n}", total=f"sum{n}", call="log") for n in range(3))
    (finding,) = findings("duplicated-code", text, C)
    assert text[slice(*finding.span)] == "int sum0 = 0;"
    assert [each.message for each in finding.related] == ["A copy in `f1`", "A copy in `f2`"]
    copy = text[slice(*finding.related[1].span)]
    assert (copy[:13], copy[-12:]) == ("int sum2 = 0;", "return sum2;")


def test_code_that_calls_something_else_is_no_copy():
    text = "".join(
        COPY.format(name=call, items="items", total="total", call=call) for call in ("log", "send")
    )
    assert findings("duplicated-code", text, C) == []


def test_a_list_of_like_statements_is_no_copy_of_itself():
    assert findings("duplicated-code", in_function('add(table, "name", handler, flags);' * 200, C), C) == []
