"""Ranks the runs of statements in a function by how likely a maintainer is to extract them.

`candidates` lists the runs, without those that `pairs` rules out. `features` describes each by its layout,
by the flow of its `variables` and by what the encoder made of it. `ranker` has a small network score them.
All of it rests on the file alone, so a header that cannot be found changes nothing.
"""
