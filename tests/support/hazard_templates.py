"""Statements for the random programs that mean more than their text shows.

They use attributes, macros from outside/kit.h, conversions, overloads and class loading.
"""

C_LIBRARY = """
static inline void report(int *value) { printf("r%d ", *value); }
static inline const struct pair *same(const struct pair *p) { return p; }
struct row { int cell[2]; };
static inline struct row row_of(int value) { struct row made = {{value, value + 1}}; return made; }
static inline int first_of(const int *values) { return values[0]; }
#define _reported_ __attribute__((cleanup(report)))
#define _on_exit_(f) __attribute__((cleanup(f)))
#define SPELLING(x) #x
#define TEXT_OF(x) SPELLING(x)
#define REPLY_PARAMETERS int client, struct pair *reply
#define COMPLAIN() do { reply->left++; } while (0)
"""

C_FAMILY = (
    "kit_autofree int *$n = 0;|$n = kit_new($e);|show(*$n + 1);|$b",
    "kit_autoptr(int) $n = kit_new($e);|*$n += $k;|show(*$n);",
    "int $n __attribute__((cleanup(report))) = 0;|$n = $t;|show($n + 1);",
    "_reported_ int $n = $e;|_on_exit_(report) int $m = 0;|$m = $n + $k;|show($t);",
    "kit_key $n;|kit_fill($n, $e);|show(kit_last($n));|show($n[1] + (int)sizeof $n);",
    'kit_trace("%d", tick($e) + 1);|show(kit_max(tick($v), $k));|kit_clear($w);|show($w);',
    "kit_check($c, $e);|show($t);",
    "{|kit_hold($n, $e);|show($t);|}",
    "struct pair $n = kit_origin;|$n.left += $t;|show($n.left + $n.right);",
    "kit_begin($e);|show($t);|kit_end();",
    'puts("v" TEXT_OF($k));|printf("%s" SPELLING(total) " ", $c ? "p" : "q");',
    "char $n[4] __attribute__((aligned(256)));|$n[0] = (char)$v;|show((int)((size_t)$n % 256) + $n[0]);",
    "show(first_of(row_of($e).cell) + 1);",
    "unsigned $n = $v & 7;|unsigned char $m = $k;|if ($n < 2 * $k && $m + 1 > $n) {|$b|}",
    "static int $f(REPLY_PARAMETERS, int amount) {|int twice = 2 * amount;"
    "|if (twice > client) {|COMPLAIN();|}"
    "|reply->right += twice;|return reply->left;|}|>>struct pair $n = {0, 0};"
    "|show($f($k, &$n, $e));|show($n.right);",
)

C = (
    "_Alignas(512) char $n[2];|$n[1] = (char)$v;|show((int)((size_t)$n % 512) + $n[1]);",
    '_Static_assert(sizeof(char) + $k > 2, "size");|__builtin_prefetch(&$v, 2 - 1);',
    "const struct pair *$n = same(&(struct pair){$e, $k});"
    "|const int *$m = $c ? (int[]){$e, 2} : (int[]){0, 0};|show($n->left + $m[0]);",
)

CPP_LIBRARY = """
#include <algorithm>
#include <string>
#include <vector>
struct Token {
  Token(int value) : id(value) {}
  Token(const Token &other) : id(other.id + 100) {}
  ~Token() { printf("~t%d ", id); }
  int id;
};
inline int id_of(Token token) { return token.id; }
inline int peek(const Token &token, const Token &spare = 9) { return token.id + spare.id; }
inline const int &larger(const int &a, const int &b) { return a > b ? a : b; }
inline const std::string &either(const std::string &a, const std::string &b) { return a.empty() ? b : a; }
inline const char *chars(const std::string &text) { return text.c_str(); }
inline void sink(std::string &&text) { puts(text.c_str()); }
inline int route(const int &) { return 1; }
inline int route(int &&) { return 2; }
template <class T> int grow(T &&value) { return value += 1; }
struct Holder { Holder(int &&value) : kept(value) {} int kept; };
struct Lock { Lock() { total++; } explicit Lock(int &count) { count++; } ~Lock() { show(total); } };
struct Mask { int bits; Mask operator==(int other) const { return {bits + other}; } };
inline Mask operator!(Mask mask) { return {~mask.bits}; }
inline int bits_of(Mask mask) { return mask.bits; }
struct Watch { Watch(int &value) : seen(value) {} int &seen; };
struct Query { Query &operator<<(const int &value) { seen = &value; return *this; } const int *seen = 0; };
#define HELD(count) std::vector<Token> held(1, count)
struct Limits { static const int top = 8; int low = 1; };
struct __attribute__((packed)) Wire { char tag; int length; };
struct Counter { int count(int) { return 1; } };
struct Meter : Counter { using Counter::count; double count(const char *) { return 0.5; } };
class Shelf {
  struct Slot { int at; } slot_{4};
 public:
  Slot &slot() { return slot_; }
  Slot *find() { return &slot_; }
};
"""

CPP = (
    "show(id_of($e) + 1);|show(peek($k) * 2);|Token $n($k);|show(peek($n) - id_of($n));",
    'show(larger($v + 1, $k));|puts(chars("long enough to need the heap"));',
    'std::string $n;|puts(either($n, "a fallback that needs the heap").c_str());',
    'std::string $n($k, \'a\');|sink("to " + $n);|for (char &$m : $n + "b") {|show(++$m);|}',
    "show(route($v + 1) + route($k) * route($v));|show(grow($v * 2) + grow($k));",
    "Holder $n($e + 1);|int &&$m = $v * $k;|show($n.kept + ++$m);",
    "if (Lock $n(ticks); ticks + 1 > $k) {|$b|}|if (Lock $m; total * 2 > 15) {|show(total);|}",
    "Mask $n{$e};|show(bits_of(!$n) + bits_of($n == $k));",
    "struct pair $n = {$e, 1};|std::vector<int> $m(2, $k);|[$n, $m] {"
    "|show(route($n.left) + pick($m[0]));|}();",
    "std::vector<Watch> $n;|int $m = 1;|$n.emplace_back($m);|$m += $e;|$n[0].seen *= 2;|show($m);",
    "int $n = $e, $d = $k;|const int &$m = std::max($n, $d);|$n += 10;|$d += 10;|show($m);",
    "Query $n;|int $m = $e;|$n << $m;|$m += $k;|show(*$n.seen);",
    "{|HELD($k);|show($t);|}",
    "if (peek($k) > $v) {|if (tick($v) > 0) {|show($t);|}|}",
    "const int $n = $k;|show($n + $v);|const int $m = $n * 2;|char $i{$m + 1};|show($i);",
    "Limits $n;|Wire $m{1, $k};|show($n.top + $n.low);|show($m.length);|show($n.top);",
    "Meter $n;|Shelf $m;|show(kind($n.count($k)));|show($m.slot().at + $m.find()->at);",
    "float $n{1.0 / 2};|const int $m = 1.5 * $k;|static_assert($m > 1.5);|show($n * 4 + $m);",
    "struct $f {|int raw = $k;|template <class T> T as() const;|};|template <class T> T $f::as() const {"
    "|return static_cast<T>(raw);|}|>>$f $n;|show($n.as<int>() + kind($n.as<long>()));",
    "class $f {|public:|int size() {|fill();|return kind + ttl + sizeof(*this);|}|private:|char kind = 1;"
    "|short length = 2;|char flags = 3;|void fill() {|length = flags = 9;|}"
    "|char ttl = 4;|};|>>show($f().size());",
)

JAVA_LIBRARY = """
class Store {
  private static class Cursor { public String toString() { return "cursor"; } }
  Cursor cursor() { return new Cursor(); }
}
"""

JAVA = (
    "static class $f {|static final int SIZE = tick($k);|}|>>show(tick($e) + $f.SIZE);",
    "static class $f {|static {|tick(0);|}|$f(int start) {|show(start);|}|}|>>new $f(tick($e));",
    'enum $f {|ONE;|$f() {|show("built");|}|}|>>show(tick($e) + "" + $f.ONE.ordinal());',
    "enum $f {|FLAT,|WAIVED {|int amount() {|return super.amount() - 1;|}|};|int amount() {|return $k;|}|}"
    "|>>show($f.FLAT.amount() * $f.WAIVED.amount());",
    "enum $f {|TWICE {|int on(int value) {|return this.factor() * value;|}|};|abstract int on(int value);"
    "|int factor() {|return 2;|}|}|>>show($f.TWICE.on($e));",
    "interface $f {|int weight();|}|record $h(int weight) implements $f {|}"
    "|>>$f $n = new $h($e);|show($n.weight());",
    '@SuppressWarnings("serial")|static class $f extends java.util.ArrayList<String> {|int get(String key) {'
    '|return indexOf(key);|}|void print() {|add("x");|show(get(0));|show(get("x"));|}|}|>>new $f().print();',
    "Store $n = new Store();|show($n.cursor());",
    "long $n = $v - -2147483648 + - 9223372036854775808L;|show($n);",
    'final String $n = "a";|show($n + "b" == "ab" && $v < 99);',
)
