"""The priority list: which functions are most worth refactoring first.

`survey` checks the project, `activity` finds each function's recent commits, and `ranking` joins the two.
"""
