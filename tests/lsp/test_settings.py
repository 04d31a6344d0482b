import pytest

from refactorscore.lsp.settings import EditorSettings, read_settings


@pytest.mark.parametrize(
    ("stated", "problem"),
    [
        ({"severity": "error"}, "severity must be hint or information or warning"),
        ({"display": {"hover": 0}}, "display.hover must be true or false"),
        ({"llm": {"timeout": True}}, "llm.timeout must be a number above 0"),
        ({"llm": {"timeout": float("nan")}}, "llm.timeout must be a number above 0"),
        ({"llm": {"apiKey": ["secret"]}}, "llm.apiKey must be a string"),
    ],
)
def test_a_bad_setting_is_named_and_costs_no_other(stated, problem):
    settings, problems = read_settings({**stated, "baseline": " b.json ", "model": None})
    assert settings == EditorSettings(baseline="b.json")
    assert problems == [f"The setting refactorscore.{problem}."]
