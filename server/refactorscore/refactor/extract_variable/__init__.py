"""Extract Variable. `offer` declares it and makes the edit.

`position` finds what runs before the expression, `effects` whether the two may swap places, and `hazards`
what else stops the move. `declared_type` chooses the variable's type.
"""
