"""Extract Variable and Extract Constant."""
