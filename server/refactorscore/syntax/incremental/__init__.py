"""Shortcuts after an edit, with the result of a cold parse: `relexing` for lines, `reparsing` for a body."""
