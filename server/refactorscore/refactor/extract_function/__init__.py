"""Extract Function. `offer` declares it and runs these steps.

1. `ranking` picks among the ranges that the model ranked, unless the user selected one.
2. `exits`, `expressions` and `lifetimes` check that the code can move.
3. `inference` works out the `interface`, with `passing`, `spelled_types`, `movable_declarations` and
   `throws`, and `signature_checks` has the last word on it.
   `results` decides how exits and values get back to the caller, with `marks` and `new_types`.
4. `naming` proposes a name from `phrases`, and `destinations` or `member_destination` a place.
5. `rewrite` and `layout` write the function, with its `returns`, and `call_site` its call.
"""
