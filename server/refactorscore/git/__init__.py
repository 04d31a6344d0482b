"""Reads git repositories with plumbing commands, which run no hook, filter or diff driver.

`process` is the only way to run git. `commits`, `objects` and `diffs` parse what it prints.
"""
