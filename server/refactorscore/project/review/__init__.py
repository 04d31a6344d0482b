"""Says what a change did to the code, and whether that is decay.

`matching` finds the former self of each function, and `limits` judges the pair. `comparing` does both for a
whole change, and gives a `Review`, which is plain data (`results`).
"""
