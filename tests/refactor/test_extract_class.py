import pytest

from refactorscore.refactor.catalog import actions_for, plan
from refactorscore.refactor.extract_class.offer import EXTRACT_CLASS
from support.refactoring import marked, refactored, refusal

CLASS = EXTRACT_CLASS

SHOP = """\
import java.util.*;

public class «Shop» {
    private final String owner;
    // Newest last.
    private final List<Integer> sales = new ArrayList<>();
    private int bestSale;
    private boolean open;

    public Shop(String owner) {
        this.owner = owner;
    }

    public void sell(int price) {
        if (open && owner != null) {
            recordSale(price);
        }
    }

    /** Keeps the best too. */
    private void recordSale(int price) {
        sales.add(price);
        bestSale = Math.max(bestSale, price);
    }

    /** The mean. */
    public int meanSale() {
        int sum = 0; // Cents.
        for (int sale : sales) {
            sum += sale;
        }
        return sum / sales.size();
    }

    public synchronized boolean beats(Shop other) {
        return this.bestSale > other.bestSale && !owner.isEmpty();
    }
}
"""
SPLIT_SHOP = """\
import java.util.*;

public class Shop {
    private final SaleState saleState = new SaleState();
    private final String owner;
    private boolean open;

    public Shop(String owner) {
        this.owner = owner;
    }

    public void sell(int price) {
        if (open && owner != null) {
            saleState.recordSale(price);
        }
    }

    /** The mean. */
    public int meanSale() {
        return saleState.meanSale();
    }

    public synchronized boolean beats(Shop other) {
        return this.saleState.bestSale > other.saleState.bestSale && !owner.isEmpty();
    }

    private static final class SaleState {
        // Newest last.
        private final List<Integer> sales = new ArrayList<>();

        int bestSale;

        /** Keeps the best too. */
        void recordSale(int price) {
            sales.add(price);
            bestSale = Math.max(bestSale, price);
        }

        int meanSale() {
            int sum = 0; // Cents.
            for (int sale : sales) {
                sum += sale;
            }
            return sum / sales.size();
        }
    }
}
"""


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_blob_gives_up_its_most_cohesive_members(newline):
    parsed, span, workspace = marked(SHOP.replace("\n", newline), "java")
    [action] = actions_for(parsed, "blob", span, None, workspace)
    assert action.title == "Extract sales, bestSale, recordSale and meanSale into class SaleState"
    assert action.edits()[0].after.data.decode() == SPLIT_SHOP.replace("\n", newline)


def test_selected_fields_take_their_methods_along():
    text = SHOP.replace("«Shop»", "Shop").replace("private final List", "«private final List")
    assert refactored(CLASS, text.replace("bestSale;\n", "bestSale;»\n", 1), "java") == SPLIT_SHOP


def test_static_methods_need_no_field():
    text = """\
class A {
  int f() { return a(1); }
  «private static int a(int n) { return b(n); }
  private static int b(int n) { return n; }»
}"""
    assert (
        refactored(CLASS, text, "java", "Steps")
        == """\
class A {
  int f() { return Steps.a(1); }

  private static final class Steps {
    static int a(int n) { return b(n); }
    private static int b(int n) { return n; }
  }
}"""
    )


HEADER = """\
class Cache {
 public:
  explicit Cache(int size);
  double Rate() const;
  int Get(int key);

 private:
  void Count(bool hit);

  int size_;
  «int hits_;  // Since the start.
  int misses_ = 0;»
};
"""
SOURCE = """\
Cache::Cache(int size) : size_(size), hits_(0) {}

void Cache::Count(bool hit) { ++(hit ? hits_ : misses_); }

// Between 0 and 1.
double Cache::Rate() const {
  return 1.0 * hits_ / (hits_ + misses_);
}

int Cache::Get(int key) {
  Count(key < size_);
  return this->hits_;
}
"""


def test_a_cpp_class_changes_in_its_header_and_its_source():
    parsed, span, workspace = marked(HEADER, "cpp", {"cache.cc": SOURCE})
    workspace.index.update("cache.h", workspace.index.file(workspace.path))
    workspace.index.remove(workspace.path)
    workspace.path, workspace.files["cache.h"] = "cache.h", parsed
    files = plan(parsed, CLASS, span, workspace).edits("Stats")
    assert {file.path: file.after.data.decode() for file in files} == {
        "cache.h": """\
class Cache {
 public:
  explicit Cache(int size);
  double Rate() const;
  int Get(int key);

 private:
  int size_;
  struct Stats {
    double Rate() const;
    void Count(bool hit);

    int hits_;  // Since the start.
    int misses_ = 0;
  };
  Stats stats_;
};
""",
        "cache.cc": """\
Cache::Cache(int size) : size_(size) {
  stats_.hits_ = 0;
}

void Cache::Stats::Count(bool hit) { ++(hit ? hits_ : misses_); }

// Between 0 and 1.
double Cache::Stats::Rate() const {
  return 1.0 * hits_ / (hits_ + misses_);
}

double Cache::Rate() const {
  return stats_.Rate();
}

int Cache::Get(int key) {
  stats_.Count(key < size_);
  return this->stats_.hits_;
}
""",
    }


FIELD, METHOD = "private int n;", "private int f() { return n; }"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"class «A» {{ {FIELD} {METHOD} }}", "No group of members"),
        (f"class O {{ class A {{ «{FIELD} {METHOD}» }} }}", "top-level or static"),
        (f"class A {{ «{FIELD} {METHOD}» int = = 3; }}", "syntax error"),
        (f"class A implements Cloneable {{ «{FIELD} {METHOD}» }}", "`Cloneable`"),
        (f"class A extends X {{ «{FIELD} {METHOD}» }}", "`X` is not in the workspace"),
        (f"@Entity class A {{ «{FIELD} {METHOD}» }}", "`@Entity`"),
        (f"class B {{ B() {{ g(); }} }} class A extends B {{ «{FIELD} {METHOD}» }}", "being constructed"),
        (f"class A<T> {{ «private T n; {METHOD}» }}", "uses `T`"),
        (f"class A {{ «int n; {METHOD}» }}", "not a private instance field"),
        (f"class A {{ «private int n, m; {METHOD}» }}", "together with another"),
        (f"class A {{ «private final int n; {METHOD}» }}", "set by a constructor"),
        (f"class A {{ «private final int n = 1; {METHOD}» }}", "may be a constant"),
        (f"class A {{ «private int n = B.next(); {METHOD}» }}", "must not run earlier"),
        (f"class A {{ int m = f(); «private int n = 1; {METHOD}» }}", "before it is initialised"),
        (f"class A {{ «{FIELD} synchronized void f() {{ }}» }}", "`synchronized`"),
        (f"class A {{ «{FIELD} void f() {{ B.keep(this); }}» }}", "uses `this`"),
        (f"class A {{ «{FIELD} void f() {{ notifyAll(); }}» }}", "may be inherited"),
        (f"class A {{ «{FIELD} A() {{ }}» }}", "must stay"),
        (f"class A {{ «{FIELD} void f() {{ e.getStackTrace(); }}» }}", "call stack"),
        (f"class A {{ «{FIELD} {METHOD}» void f(int a) {{ }} }}", "overloads that differ"),
        (f"class A {{ «{FIELD} {METHOD}» void g() {{ run(A::f); }} }}", "method reference"),
        (f"class A {{ «{FIELD} {METHOD}» class B {{ R r = A::f; }} }}", "cannot follow it"),
        (f'class A {{ «{FIELD} {METHOD}» F g = field("n"); }}', "A string"),
        (f"class B {{ int m; }} class A extends B {{ «{FIELD} void f() {{ m++; }}» }}", "inherited `m`"),
        (f"class B {{ void f(int a) {{ }} }} class A extends B {{ «{FIELD} {METHOD}» }}", "shares its name"),
        (f"public class A {{ «{FIELD} void f() {{ g(); }}» public void g() {{ }} }}", "may override"),
        (f"class A {{ int m; «{FIELD} void f() {{ m++; }}» }}", "The selection needs `m`, which is not"),
    ],
)
def test_java_refusals(text, reason):
    assert reason in refusal(CLASS, text, "java", "Part")


BOTH = "int n; int f() { return n; }"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (f"template <class T> class A {{ «{BOTH}» }};", "Templates"),
        (f"class A : X {{ «{BOTH}» }};", "`X` is not in the workspace"),
        (f"class A {{ «{BOTH}»\n#if X\n int m;\n#endif\n}};", "directive"),
        (f"class A {{ «{BOTH}» bool operator==(const A&) const = default; }};", "defaulted comparison"),
        (f"struct A {{ «{BOTH}» }};", "is not private"),
        ("class A { «int f() { return 1; } int g() { return 2; }» };", "hold no data"),
        ("class A { «int n; int f() { return l.id; }» Lock k; Lock l; };", "built before `k`"),
        ("class A { «int& n; int f() { return 1; }» };", "is a reference"),
        ("class A { «int n, m; int f() { return 1; }» };", "together with another"),
        ("class A { «enum E { X } n; int f() { return 1; }» };", "together with its type"),
        ("class A { «int n = next(); int f() { return 1; }» };", "another time"),
        ("class A { «int n; virtual int f() { return 1; }» };", "is virtual"),
        ("class A { «int n; int f();» };", "no definition"),
        ("class A { «int n; int operator()() { return 1; }» };", "must stay"),
        ("class A { «int n; void f() { keep(this); }» };", "uses `this`"),
        ("class A { «int n; void f() { puts(__func__); }» };", "may depend on the class"),
        ("#define BUMP ++n\nclass A { «int n; void f() { BUMP; }» };", "may depend on the class"),
        ("class A { «int n; void f() { using std::swap; }» };", "not fully understood"),
        ("class A { «int n; public: void f(Big b) { }» };", "passed on unchanged"),
        ("class A { «int n; public: auto f() { return n; }» };", "no return type"),
        ("struct B { int m; }; class A : B { «int n; void f() { m++; }» };", "inherited `m`"),
        ("struct B { virtual void f(); }; class A : B { «int n; void f() { }» };", "shares its name"),
        (f"class A {{ «{BOTH}» int m; A() : n(1), m(n) {{ }} }};", "being initialised"),
        ("class A { «const int n; int f() { return n; }» A() : n(1) { } };", "no assignment can replace"),
        (f"class A {{ «{BOTH}» void g() {{ use(&A::n); }} }};", "cannot follow it"),
        (f"class A {{ «{BOTH}» A(Id); }}; A::A(int) : n(1) {{ }} A::A() {{ }}", "matches none"),
        ("class A { «int n; using Id = int; Id f() { return n; }» };", "`Id` is declared after"),
    ],
)
def test_cpp_refusals(text, reason):
    assert reason in refusal(CLASS, text, "cpp", "Part")


@pytest.mark.parametrize(("name", "reason"), [("part", "name of its field"), ("Owner", "already in use")])
def test_the_name_must_suit_the_class_and_its_field(name, reason):
    assert reason in refusal(CLASS, SHOP, "java", name)


def test_no_group_is_chosen_without_a_field_that_it_needs():
    steps = "".join(
        f"  private int {name}(int n) {{\n    n++;\n    n *= 2;\n    n--;\n    return {call};\n  }}\n"
        for name, call in [("a", "b(n)"), ("b", "c(n)"), ("c", "d(n)"), ("d", "limit[n]")]
    )
    others = "".join(f"  public void other{number}() {{}}\n" for number in range(6))
    state = "  private final int[] limit;\n  Big(int[] n) { limit = n; }\n"
    text = f"final class «Big» {{\n{state}{steps}{others}}}\n"
    assert "No group" in refusal(EXTRACT_CLASS, text, "java")
