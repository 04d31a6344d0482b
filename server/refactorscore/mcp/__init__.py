"""The Model Context Protocol server, through which a coding agent drives the engine.

`tools` calls the public Python API, `replies` fits each result into a model's context, and `server` is the
only module that knows the protocol.
"""
