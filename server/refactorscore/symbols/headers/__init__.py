"""What the C and C++ headers outside the workspace declare. They are only read: nothing is ever run.

`search_path` lists the folders that a compiler would search, `header` reads one file as far as a question
needs, and `included` follows a source file's includes and answers for all of them.
"""
