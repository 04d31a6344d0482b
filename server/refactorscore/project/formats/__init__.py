"""The output formats of `check`. File names and source text stay text in each.

Each renders one CheckResult: `text` for people, `json_format` for scripts, `sarif` and `hosts` for CI.
"""
