"""Fits the grade's weights and measures the grade.

`cases` analyses real extractions and rated code once, `fit` chooses the weights on them, and `figures`
sets the grade beside its baselines.
"""
