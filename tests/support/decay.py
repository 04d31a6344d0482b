"""Functions whose grades are far from any limit, so that tests hold for any model."""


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


def plain(name, count):
    return f"void {name}(void) {{\n" + "".join(f"    step_{each}();\n" for each in range(count)) + "}\n"
