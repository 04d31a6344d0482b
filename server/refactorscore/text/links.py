"""Keeps text from becoming a link in an editor's messages."""


def without_links(message: str) -> str:
    """VS Code turns `[text](command:…)` in a message into a link that runs the command."""
    return message.replace("](", "] (")
