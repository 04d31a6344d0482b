"""Share Duplicates: Extract Function on several copies at once.

1. `matching` finds the runs of statements that have the same tokens, but for variables and constants.
2. `surroundings` checks that the other names mean the same at each copy.
3. `joint` extracts each copy on paper, and widens the interfaces until they are all the same.
4. `constants` turns the constants that differ into parameters.
5. `rewrite` writes the function from the first copy, and a call for each.
"""
