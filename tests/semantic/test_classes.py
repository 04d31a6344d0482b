"""Rules and refactorings resolve a class name alike."""

import pytest

from refactorscore.semantic.names.lookup import Lookup
from refactorscore.smells.file import FileView
from support.refactoring import marked

A, B = "class Box { int a; };", "class Box { int b; };"
JAVA = {
    "p/Box.java": "package p; public class Box { int a; public static class Lid { int lid; } }",
    "q/Box.java": "package q; public class Box { int b; }",
}


@pytest.mark.parametrize(
    ("language", "text", "others", "name", "field"),
    [
        pytest.param("cpp", "", {"a.h": A, "b.h": B}, "Box", None, id="namesakes"),
        pytest.param("cpp", '#include "b.h"\n', {"a.h": A, "b.h": B}, "Box", "b", id="included"),
        pytest.param("cpp", "", {"a.h": A, "copy/a.h": A}, "Box", "a", id="equal copies"),
        pytest.param("cpp", "", {"a.cpp": A}, "Box", None, id="in another source file"),
        pytest.param("cpp", B, {"a.h": A}, "Box", "b", id="own first"),
        pytest.param("cpp", B, {"a.h": f"namespace n {{ {A} }}"}, "n::Box", "a", id="qualified past own"),
        pytest.param("cpp", "", {"a.h": A}, "boost::Box", None, id="foreign namespace"),
        pytest.param("java", "package q;", JAVA, "Box", "b", id="same package"),
        pytest.param("java", "package q; import p.Box;", JAVA, "Box", "a", id="import before package"),
        pytest.param("java", "package q; import other.Box;", JAVA, "Box", None, id="library import"),
        pytest.param("java", "import static p.Box.Lid;", JAVA, "Lid", "lid", id="static import"),
        pytest.param("java", "class Box { int own; }", JAVA, "p.Box", "a", id="full name past own"),
    ],
)
def test_a_name_means_one_class_to_rules_and_refactorings(language, text, others, name, field):
    parsed, _, workspace = marked(text, language, others)
    found = Lookup(parsed, workspace).type_named(name)
    view = FileView(parsed, workspace.index).types.resolve(name)
    assert (found and found.symbol.fields[0].name, view and view.fields[0].name) == (field, field)


def test_a_base_is_resolved_from_the_file_that_names_it():
    others = {"a.h": A, "b.h": B, "crate.h": '#include "a.h"\nclass Crate : Box, Unknown {};'}
    parsed, _, workspace = marked('#include "b.h"\nclass Mine : Crate {};', "cpp", others)
    lookup = Lookup(parsed, workspace)
    known, unknown = lookup.lineage(lookup.type_named("Mine"))
    assert ([each.path for each in known], unknown) == (["main.cpp", "crate.h", "a.h"], ["Unknown"])
    assert [each.path for each in lookup.possible_lineage("Crate")] == ["crate.h", "a.h", "b.h"]


def test_the_text_at_hand_overrides_a_stale_index():
    others = {"Oval.java": "class Oval extends Shape {}"}
    index = marked("class Shape { int old; }", "java", others)[2].index
    file = FileView(marked("class Shape { int edited; }", "java")[0], index)
    assert file.types.ancestors(file.types.resolve("Oval")) == file.classes
