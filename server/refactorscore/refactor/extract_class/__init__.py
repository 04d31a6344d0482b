"""Extract Class. `offer` declares it.

`java_parts` or `cpp_parts` reads a class as a graph of members, from which `parts` chooses those that leave.
`java_edits` or `cpp_edits` then moves them, with the helpers in `moving`.
"""
