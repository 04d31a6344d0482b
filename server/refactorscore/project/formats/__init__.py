"""The output formats of `check` and `review`. File names and source text stay text in each.

`text` and `review_text` are for people, and `json_format` and `review_json` for scripts. For CI,
`host_reports` reduces either result to one HostReport, which `sarif` and `hosts` render.
"""
