"""What the commonest standard library calls return, since their sources are never in the workspace."""

from __future__ import annotations

from typing import NamedTuple

from refactorscore.symbols.index import simple_name


class Call(NamedTuple):
    result: str
    """`$0` and `$1` stand for the receiver's type arguments."""
    only_reads: bool


def _calls(results: dict[str, str]) -> dict[str, Call]:
    """Each result type with its functions; `!` marks one that changes something."""
    return {
        name.rstrip("!"): Call(result, not name.endswith("!"))
        for result, names in results.items()
        for name in names.split()
    }


C_FUNCTIONS = _calls({
    "size_t": "strlen strnlen strspn strcspn fread! fwrite!",
    "int": "strcmp strncmp strcasecmp strncasecmp memcmp tolower toupper isalpha isdigit isalnum isspace "
    "atoi! printf! fprintf! snprintf! sprintf! sscanf! fclose! fflush! fgetc! getc! fputs! puts! rand!",
    "long": "strtol! ftell! atol!",
    "unsigned long": "strtoul!",
    "long long": "strtoll!",
    "double": "strtod! atof!",
    "void *": "malloc! calloc! realloc! memcpy! memmove! memset!",
    "char *": "getenv strerror! strdup! strcpy! strncpy! strcat! fgets!",
    "FILE *": "fopen!",
})  # fmt: skip

_SIZED = {"size_t": "size", "bool": "empty"}
_SEQUENCE = _calls({**_SIZED, "$0 &": "at front back operator[]"})
CPP_METHODS = {
    "std::string": _calls({
        "size_t": "size length find rfind find_first_of find_last_of find_first_not_of find_last_not_of",
        "bool": "empty",
        "int": "compare",
        "const char *": "c_str",
        "char &": "at front back operator[]",
        "std::string": "substr",
    }),
    **dict.fromkeys(("std::vector", "std::deque", "std::array"), _SEQUENCE),
    **dict.fromkeys(
        (f"std::{order}{kind}" for order in ("", "unordered_") for kind in ("map", "set")),
        _calls({**_SIZED, "size_t": "size count"}),
    ),
    **dict.fromkeys(
        ("std::unique_ptr", "std::shared_ptr"), _calls({"$0 *": "get operator->", "$0 &": "operator*"})
    ),
}  # fmt: skip

JAVA_OBJECT = _calls({"String": "toString", "int": "hashCode", "boolean": "equals"})
_COLLECTION = _calls({"int": "size", "boolean": "isEmpty contains containsAll addAll!"})
_LIST = _COLLECTION | _calls({"$0": "get", "int": "indexOf lastIndexOf"})
_QUEUE = _COLLECTION | _calls({"$0": "peek poll! pop! peekFirst peekLast pollFirst! pollLast!"})
_MAP = _calls({
    "int": "size",
    "boolean": "isEmpty containsKey containsValue",
    "$1": "get! getOrDefault! put!",
})  # fmt: skip
_TEXT = _calls({"int": "length", "char": "charAt"})
JAVA_METHODS = {
    "String": _TEXT | _calls({
        "int": "indexOf lastIndexOf compareTo compareToIgnoreCase codePointAt",
        "boolean": "isEmpty isBlank contains startsWith endsWith equalsIgnoreCase matches",
        "String": "substring trim strip toLowerCase toUpperCase replace replaceAll concat repeat "
        "valueOf format join",
        "String[]": "split",
        "char[]": "toCharArray",
        "byte[]": "getBytes",
    }),
    "CharSequence": _TEXT,
    **{name: _TEXT | _calls({name: "append!"}) for name in ("StringBuilder", "StringBuffer")},
    "Integer": _calls({"int": "parseInt intValue compare"}),
    "Long": _calls({"long": "parseLong longValue", "int": "intValue compare"}),
    "Double": _calls({"double": "parseDouble doubleValue", "boolean": "isNaN isInfinite", "int": "compare"}),
    "Character": _calls({"boolean": "isDigit isLetter isLetterOrDigit isWhitespace isUpperCase isLowerCase"}),
    "Math": _calls({"double": "sqrt pow floor ceil sin cos tan log log10 exp hypot random!"}),
    "System": _calls({"long": "currentTimeMillis! nanoTime!", "String": "lineSeparator getProperty"}),
    "Class": _calls({"String": "getName getSimpleName", "boolean": "isArray isInterface isAssignableFrom"}),
    "Objects": _calls({"int": "hash", "boolean": "isNull nonNull"}),
    "Optional": _calls({"boolean": "isPresent isEmpty", "$0": "get orElse"}),
    "Iterator": _calls({"boolean": "hasNext!", "$0": "next!"}),
    **dict.fromkeys(("Entry", "Map.Entry"), _calls({"$0": "getKey", "$1": "getValue"})),
    **dict.fromkeys(("Collection", "Set", "HashSet", "LinkedHashSet", "TreeSet"), _COLLECTION),
    **dict.fromkeys(("List", "ArrayList"), _LIST),
    **dict.fromkeys(("Queue", "Deque", "ArrayDeque", "PriorityQueue"), _QUEUE),
    "LinkedList": _LIST | _QUEUE,
    **dict.fromkeys(("Map", "HashMap", "LinkedHashMap", "TreeMap", "ConcurrentHashMap"), _MAP),
}  # fmt: skip

JAVA_LANG = frozenset((
    *("Object", "String", "StringBuilder", "StringBuffer", "CharSequence", "Class", "ClassLoader", "Enum"),
    *("Boolean", "Byte", "Character", "Short", "Integer", "Long", "Float", "Double", "Number", "Void"),
    *("Iterable", "Comparable", "Appendable", "Runnable", "Thread", "Math", "System"),
    *("Throwable", "Exception", "RuntimeException", "Error"),
))  # fmt: skip

JAVA_PLAIN_BASES = {
    name: frozenset(members.split())
    for name, members in {
        **dict.fromkeys(("Object", "Serializable", "Cloneable", "RandomAccess"), ""),
        **dict.fromkeys(("Closeable", "AutoCloseable"), "close"),
        "Callable": "call",
        "Comparable": "compareTo",
        "Comparator": "compare reversed thenComparing thenComparingInt thenComparingLong thenComparingDouble",
        "Flushable": "flush",
        "Function": "apply andThen compose",
        "Iterable": "iterator forEach spliterator",
        "Iterator": "hasNext next remove forEachRemaining",
        "Runnable": "run",
        "Supplier": "get",
    }.items()
}
"""Library types that are often inherited from, with all the members that they add to `Object`."""

JAVA_HARMLESS_ANNOTATIONS = frozenset((
    *("@Override", "@Deprecated", "@SuppressWarnings", "@SafeVarargs", "@CanIgnoreReturnValue"),
    *("@Nullable", "@NonNull", "@Nonnull", "@NotNull", "@CheckReturnValue"),
))  # fmt: skip
"""Nothing finds a member or a parameter by its name because of these."""

_PROTOCOLS = """begin end cbegin cend rbegin rend size data empty swap get at find insert erase clear
front back push_back push_front pop_back pop_front emplace_back reserve resize lock unlock
try_lock lock_shared unlock_shared allocate deallocate construct destroy min max
hash_value make_error_code to_string to_json from_json serialize format parse PrintTo
await_ready await_suspend await_resume get_return_object initial_suspend final_suspend
return_value return_void yield_value unhandled_exception"""
CPP_PROTOCOL_NAMES = frozenset(_PROTOCOLS.split())
"""Range `for`, coroutines and library templates call functions of these names, where no index sees it."""


def may_inherit_unseen(base: str, name: str) -> bool:
    """Whether a base that is not in the workspace may have a member of this name."""
    members = JAVA_PLAIN_BASES.get(simple_name(base))
    return members is None or name in members
