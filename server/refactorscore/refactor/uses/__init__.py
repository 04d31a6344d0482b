"""Finds every use of a name, or refuses. `occurrences` searches the text, and `members` resolves each hit."""
