"""Infers the type of an expression from the file and the workspace's index.

`inference.infer_types` picks `inference_c` or `inference_java`, which both extend `inference_base`. They
answer with a `written.Type`, and draw on `arithmetic` for numbers, `named_types_c` for typedefs and members,
and `library_calls` for the standard library. `signatures` lists what a C or C++ call may mean, and `binding`
says from that how a value is taken. `object_layout` knows of packed classes.
"""
