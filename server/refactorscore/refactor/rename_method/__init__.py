"""Rename Method. `offer` declares it; `free_function` or `member_function` checks it and finds the uses."""
