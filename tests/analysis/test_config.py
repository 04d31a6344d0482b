import pytest
from hypothesis import given
from hypothesis import strategies as st

from refactorscore.analysis.config_format import ConfigError, parse_config
from refactorscore.errors import UsageError
from refactorscore.project.workspace.roots import find_root

CONFIG = """\
version = 1
exclude = ["build/", "./src/old_*.c"]
sensitivity = "low"

[rules]
empty-catch-clause = "warning"
long-method = false

[[overrides]]
paths = ["legacy/**"]
sensitivity = "high"
weight = 2
rules = { empty-catch-clause = "off", long-method = { enabled = true, severity = "hint" } }

[[overrides]]
paths = ["vendor/ours"]
vendored = false
"""


def test_later_sections_win_for_their_paths():
    config = parse_config(CONFIG)
    plain, legacy = config.settings_for("src/a.c"), config.settings_for("legacy/deep/a.c")
    assert (plain.sensitivity, plain.weight, plain.severity("empty-catch-clause")) == ("low", 1, "warning")
    assert (legacy.sensitivity, legacy.weight, legacy.severity("long-method")) == ("high", 2, "hint")
    assert plain.rules.keys() ^ legacy.rules.keys() == {"empty-catch-clause", "long-method"}
    assert [config.settings_for(path).vendored for path in ("vendor/ours/a.c", "vendor/x/a.c")] == [
        False,
        True,
    ]
    paths = ["lib/build/a.c", "src/old_a.c", "lib/src/old_a.c"]
    assert [config.settings_for(path).excluded for path in paths] == [True, True, False]


def test_a_rule_setting_beats_the_preset():
    with_preset = parse_config('preset = "designite"').settings_for("a.c").rules
    assert with_preset != parse_config("").settings_for("a.c").rules
    assert "magic-number" in with_preset
    assert (
        "magic-number"
        not in parse_config('preset = "designite"\nrules.magic-number = false').settings_for("a.c").rules
    )


@pytest.mark.parametrize(
    ("text", "line", "problem"),
    [
        ("# exclud\n\nexclud = [\n  'a',\n]", 3, "unknown key 'exclud'; did you mean 'exclude'?"),
        (
            "[rules]\nblob = true\nlong_method = false",
            3,
            "unknown rule 'long_method'; did you mean 'long-method'?",
        ),
        ("[[overrides]]\npaths = []\n[[overrides]]\npaths = []\nmodel = 'x'", 5, "unknown key 'model'"),
        ("[llm]\nurl = 'http://example.com'", 1, "unknown key 'llm'"),
        ("\n[[overrides]]\nweight = 1", 2, "needs `paths`"),
        ("[[overrides]]\npaths = []\nweight = nan", 3, "`weight` must be a number of 0 or more"),
        ("[rules.blob]\nseverity = 'error'", 2, '`severity` must be "hint" or "information" or "warning"'),
        ("exclude = 'build'", 1, "`exclude` must be a list"),
        ("future = 1\nversion = 2", 2, "format version 2 is unknown"),
        ("version = 1\r\nsensitivity = low\r\n", 2, "not valid TOML"),
        ("exclude = [\n'a',\n", 2, "not valid TOML"),
    ],
)
def test_a_mistake_is_reported_with_its_line(text, line, problem):
    with pytest.raises(ConfigError) as caught:
        parse_config(text)
    assert caught.value.line == line
    assert problem in caught.value.problem


@given(
    st.lists(
        st.sampled_from(
            [*CONFIG.splitlines(), "rules = 3", "overrides = [1]", "paths = ['!', 7]", "preset = []"]
        )
    )
)
def test_any_mix_of_lines_loads_or_names_one_of_them(lines):
    try:
        assert parse_config("\n".join(lines)).settings_for("a.c").sensitivity in ("low", "medium", "high")
    except ConfigError as error:
        assert 1 <= error.line <= len(lines)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_the_nearest_file_applies_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / "refactorscore.toml").write_text("nonsense")
    (tmp_path / "a/refactorscore.toml").write_text(f"# café\n{CONFIG}", encoding, newline=newline)
    assert find_root(tmp_path / "a/b").settings_for(tmp_path / "a/b/c.c").sensitivity == "low"
    with pytest.raises(UsageError, match=r"refactorscore\.toml:1: not valid TOML"):
        find_root(tmp_path)
