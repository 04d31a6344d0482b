"""Fits the four smells that have human labels (MLCQ).

`samples` joins the labels to their code, `measure` runs each rule's features on it, and `fit` sets weights.
"""
