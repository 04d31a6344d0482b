import pytest

from refactorscore.semantic.names.scopes import scopes_of
from refactorscore.semantic.types.inference import infer_types
from support.refactoring import marked


def type_of(text, language, others=None):
    parsed, span, workspace = marked(text, language, others)
    scopes = scopes_of(parsed, parsed.outermost_function_at(span.start).node)
    node = parsed.tree.root_node.named_descendant_for_byte_range(*span)
    found = infer_types(parsed, scopes, workspace).of(node)
    return found and str(found)


C_HEADER = """
#define LIMIT 10u
typedef unsigned long word;
typedef char *text;
typedef struct node { struct node *next; const char *name; int cells[3]; unsigned flag : 1; } node;
enum mode { FAST };
node *find(int key);
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("c + c", "int"),
        ("w * 2", "word"),
        ("l + u", None),
        ("n->next->name", "const char *"),
        ("fixed->cells[0]", "const int"),
        ("find(1)->cells", "int [3]"),
        ("&grid[1]", "int (*)[4]"),
        ("*t", "char"),
        ("t + 1", "char *"),
        ("strlen(t) + 1", "size_t"),
        ("n->flag", None),
        ("call(1)", "double"),
        ("LIMIT - 1", "unsigned int"),
        ("FAST", "int"),
        ("'a'", "int"),
        ("0xFFFFFFFF", "unsigned int"),
        ("3000000000", None),
        ("1.5f * c", "float"),
        ("c ? 1 : 2.0", "double"),
        ("c < 1", "int"),
        ("unknown(c)", None),
        ("+".join("1" * 3000), None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_c_expressions(expression, expected):
    text = f"""void f(char c, word w, long l, unsigned u, node *n, const node *fixed, int grid[][4], text t,
               double (*call)(int)) {{ use(«{expression}»); }}"""
    assert type_of(text, "c", {"a.h": C_HEADER}) == expected


CPP_HEADER = """
namespace db {
struct Table { struct Row { int id; }; Row* first(); const Row& at(int) const;
               int size(int); long size(char); };
template <class T> struct Box { T get(); int count(); };
class Reader { int read() const; Table table_; std::vector<double> values_; char* data_; };
}
"""


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("table_.first()", "Table::Row *"),
        ("table_.at(1).id", "const int"),
        ("table_.size(1)", None),
        ("box.get()", None),
        ("box.count()", "int"),
        ("values_[0]", "const double"),
        ("values_.size() - 1", "size_t"),
        ("data_", "char *const"),
        ("copy", "double"),
        ("static_cast<long>(copy)", "long"),
        ("bits[0]", None),
        ("'a'", "char"),
        ("this", "const Reader *"),
    ],
)
def test_cpp_expressions(expression, expected):
    text = f"""namespace db {{ int Reader::read() const {{
        Box<int> box; std::vector<bool> bits; auto copy = values_[0]; use(«{expression}»); }} }}"""
    assert type_of(text, "cpp", {"a.h": CPP_HEADER}) == expected


JAVA_OTHERS = {
    "Store.java": """package shop; import java.io.File;
        public class Store<T> { T item; public File file() {} public Part part() {} public int count; }""",
    "Part.java": "package shop; public class Part { public String name() {} }",
}


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("b + b", "int"),
        ('b + "x"', "String"),
        ("boxed * 2L", "long"),
        ("names.get(0).trim()", "String"),
        ("grid[0]", "int[]"),
        ("grid.length", "int"),
        ("own", "E"),
        ("store.item", None),
        ("store.file()", "java.io.File"),
        ("store.part()", "shop.Part"),
        ("store.part().name()", "String"),
        ("same(b)", None),
        ("new ArrayList<>()", None),
        ("b > 0 ? 1 : 'a'", None),
        ("Math.max(b, 2.0)", "double"),
        ("copy", "List<String>"),
    ],
)
def test_java_expressions(expression, expected):
    text = f"""import shop.Store; import java.util.*;
        class A<E> {{ E own; <E> E same(E e) {{ return e; }}
        void f(byte b, Integer boxed, List<String> names, int grid[][], Store<Long> store) {{
        var copy = names; use(«{expression}»); }} }}"""
    assert type_of(text, "java", JAVA_OTHERS) == expected
