"""Errors that a command reports as one line."""


class UsageError(Exception):
    """Bad usage or unreadable input. The message names the cause, and the exit status is 2."""


class UndoneError(Exception):
    """An edit failed the user's own check, and every file is as it was. The exit status is 1."""
