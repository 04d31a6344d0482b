"""The language server. No other package knows the protocol.

`connection` reads messages and `server` routes them. The `session` holds the state: open `documents`, their
`projects` with an `indexer` each, and the user's `settings`. It analyses each edit on the `workers`' threads.
`diagnostics`, `hover`, `lenses`, `actions` and `commands` answer from its reports, through `client`.
"""
