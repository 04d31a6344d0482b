"""A project's files and what they declare.

`roots` finds the project and its configuration, and `discovery` its `sources`. `tasks` hands those to the
runner. `indexing` builds the whole index, `lazy_index` only what a few files need, and `lookups` records what
an analysis asked of it. `disk` reads and saves files for a refactoring.
"""
