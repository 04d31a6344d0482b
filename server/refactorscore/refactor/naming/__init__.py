"""Names for new code. `suggestions` proposes words, `spelling` joins them, and `checks` refuses a clash."""
