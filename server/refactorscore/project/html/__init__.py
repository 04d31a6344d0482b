"""The report: one HTML file that needs nothing else.

`content` turns a survey and its `trend` into JSON, which `page` packs with the script and style in assets/.
"""
