"""The RefactorScore paper's experiments. Each module's `run` gives tables for `evaluate`."""
