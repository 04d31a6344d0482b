"""Extract Constant. `offer` declares it and names the constant, and `place` finds where that goes."""
