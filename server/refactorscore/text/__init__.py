"""Source text: decoding, positions and edits. Offsets are UTF-8 bytes.

`files` decodes a file into a `snapshot`, which every other layer reads, and encodes it back as it was saved.
`origin` tells a project's own code from the rest. `links` and `plurals` help to word messages.
"""
