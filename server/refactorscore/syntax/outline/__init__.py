"""Reads a tree's declarations. `finder` lists functions and classes; `signatures` and `members` read each."""
