from refactorscore.syntax.languages import Language
from refactorscore.syntax.parse import parse
from refactorscore.text.snapshot import Snapshot

FRAGMENTS = [
    *"{}()<>;:,\"'\\\n",
    *("/*", "*/", "//", 'R"(', '"""', "\r\n", "é", "else ", "if (a) ", "class A ", "case 1:", "int f(void) "),
    *(
        "\n#if A\n",
        "\n#if 0\n",
        "\n#else\n",
        "\n#endif\n",
        "\n#define M(x) \\\n",
        "API ",
        "EACH(i) ",
        "public:",
    ),
]


def parsed(text, language, previous=None):
    return parse(Snapshot.of(text), Language(language), previous)


def complexities(file):
    return {function.name: function.complexity for function in file.functions}
