"""What the workspace declares. `extract` turns a parsed file into the plain `declarations` in an `index`.

`headers` gives the same answers for the C and C++ headers that lie outside the workspace.
"""
