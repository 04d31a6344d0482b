"""Functions whose grades are far from any limit, so that tests hold for any model."""

from itertools import chain, cycle, product, repeat

_OPERATORS = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<=", ">="]


def tangle(name="tangle", parts=range(12), word="item"):
    """Each part is different, and adds 10 to the cognitive complexity."""
    return f"int {name}(int *{word}, int total) {{\n{steps(parts, word)}    return total;\n}}\n"


def steps(parts, word="item"):
    return "".join(
        f"""    for (int i = 0; i < count_{part}({word}); i++) {{
        if (is_open_{part}({word}, i)) {{
            while (has_more_{part}({word})) {{
                if (is_due_{part}(total))
                    total += weigh_{part}({word}, i);
                advance_{part}({word});
            }}
        }}
    }}
"""
        for part in parts
    )


def unlike_calls(count, prefix="step_"):
    """Their arguments differ in form, so they make no table. The first five take none."""
    sums = (f"a {first} b {second} c" for first, second in product(_OPERATORS, repeat=2))
    arguments = chain(repeat("", 5), cycle(sums))
    return [f"{prefix}{number}({each});" for number, each in zip(range(count), arguments, strict=False)]


def plain(name, count):
    return f"void {name}(void) {{\n" + "".join(f"    {each}\n" for each in unlike_calls(count)) + "}\n"
