"""Shows which C, C++ and Java code will need refactoring.

The supported interfaces are the command line, its output formats and the language server.
Every module in this package is internal. To read the code, start at `api`, which `cli` and `lsp` call.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
