"""What the workspace declares. `extract` turns a parsed file into the plain `declarations` in an `index`."""
