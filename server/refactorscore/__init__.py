"""Shows which C, C++ and Java code will need refactoring.

The supported interfaces are the command line, its output formats, the language server, the MCP server
and the names in `refactorscore.api.__all__`. All else is internal. To read the code, start at `api`.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
