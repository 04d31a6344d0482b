"""Many files at once.

`workspace` finds and indexes the files. `checker` takes each result from the cache, or has the `runner`'s
workers make it with `checking`. The `results` are plain data: `gates` judge them and `formats` print them.
`hotspots`, `history`, `similar` and `html` add what git knows. `user` and `paths` serve them all.
"""
