"""Refactorings that take a level of nesting out of an `if`: `guard_clause`, `merge_ifs` and `remove_else`.

`places` lists where each applies and picks those that fix a finding. `branches` reads an `if` and lays its
parts out anew, `lifting` checks that statements can leave their block, and `conditions` negates and joins.
"""
