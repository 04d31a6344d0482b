"""The `refactorscore` command: it reads the arguments, calls `api` and prints the answer.

`main` lists the commands, and `dispatch` imports only the one that was asked for. A command is a module with
`add_arguments` and `run`. `options` and `location` hold the shared arguments.
"""
