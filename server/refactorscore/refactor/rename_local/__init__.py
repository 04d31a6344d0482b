"""Rename Variable and Rename Parameter. `offer` declares both; `prototypes` finds a parameter elsewhere."""
