"""Finds the declaration that a name refers to.

Inside a function, `scopes` binds each name to one of its `variables`, by the rules in `scopes_c` or
`scopes_java`. For any other name, `lookup` asks the workspace's index. `classes` is the part of that which
resolves class names and follows inheritance. `standard_names` lists what the languages themselves define.
"""
