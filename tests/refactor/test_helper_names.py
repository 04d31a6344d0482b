"""The default names of new functions."""

import pytest

from refactorscore.refactor.catalog import plan
from refactorscore.refactor.extract_function.offer import EXTRACT_FUNCTION
from support.refactoring import marked

WORK = "«g(n); g(n + 1);»"


def name_of(text, language):
    parsed, selection, workspace = marked(text, language)
    return plan(parsed, EXTRACT_FUNCTION, selection, workspace).default_name


def c_name(body, function="run_job"):
    head = "#include <string.h>\n#include <stdio.h>\nvoid g(int);\n"
    return name_of(f"{head}void {function}(int n, char *word, int *items) {{\n{body}\n}}\n", "c")


@pytest.mark.parametrize(
    ("labels", "name"),
    [
        ("case TYPE_ARRAY:", "write_array"),
        ("case TYPE_ARRAY: case TYPE_MAP:", "write_array_or_map"),
        ("case '-':", "write_minus"),
        ("case 'e': /* exponent part */", "write_exponent_part"),
        ("case 'e':", "write_case_e"),
        ("default:", "write_other_value"),
    ],
)
def test_an_arm_has_the_verb_of_its_function_and_the_topic_of_its_label(labels, name):
    others = "case TYPE_NULL: break; case TYPE_INT: g(1); break; case TYPE_REAL: g(2); break;"
    constants = "enum { TYPE_NULL, TYPE_INT, TYPE_REAL, TYPE_ARRAY, TYPE_MAP };"
    switch = f"switch (n) {{ {others}\n{labels}\n{WORK} }}"
    text = f"{constants}\nvoid g(int);\nvoid write_value(int n) {{ {switch} }}"
    assert name_of(text, "c") == name


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (f'if (strcmp(word, "--verbose") == 0) {{ {WORK} }}', "handle_verbose"),
        (f"if (word == NULL) {{ {WORK} }}", "handle_missing_word"),
        (f"/* Work out the price of it. */\n{WORK}", "work_out_price"),
        ("«int total = n * 2; total += n;» g(total);", "compute_total"),
        ("for (int i = 0; i < n; i++) { «g(items[i]); g(i);» }", "process_item"),
    ],
)
def test_other_names_come_from_the_condition_the_comment_the_result_or_the_loop(body, name):
    assert c_name(body) == name


@pytest.mark.parametrize(
    "body",
    [
        f"if (strcmp(word, word + 1)) {{ {WORK} }}",
        f"if (strlen(word)) {{ {WORK} }}",
        f'if (strcmp(word, "add") != 0) {{ {WORK} }}',
        'g(n); «remove(word); remove("x");» g(n);',
    ],
)
def test_no_name_comes_from_a_library_call_or_from_a_test_that_failed(body):
    assert not {"strcmp", "strlen", "add", "remove"} & set(c_name(body).split("_"))


def test_a_comment_on_the_first_paragraph_does_not_name_two():
    assert "open" not in c_name("«/* Open the file. */\ng(n);\n\n/* Sort the lines. */\ng(n + 1);»")


def test_a_part_of_a_predicate_is_a_predicate_in_the_style_of_its_file():
    text = """class A { public boolean equals(Object o) {
        if (o instanceof String) { «String s = (String) o; return s.isEmpty();» }
        return false; } }"""
    assert name_of(text, "java") == "stringEquals"


@pytest.mark.parametrize(
    ("body", "name"),
    [
        (f"if (!word) {{ g(0); }} else {{ {WORK} }}", "handle_word"),
        (f"/* If it is too wide, split the line. */\n{WORK}", "split_line"),
        (f"/* Work out the current working directory. */\n{WORK}", "work_out_working_directory"),
        ("int out = -1; «while (n--) if (items[n]) { out = n; break; }» g(out);", "find_item"),
    ],
)
def test_names_from_an_else_a_later_clause_and_a_search(body, name):
    assert c_name(body) == name
