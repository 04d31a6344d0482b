"""Mines, trains, evaluates and exports models. Internal: use `refactorscore-model`.

`mining` turns the `corpus` into a `dataset`, `training` fits an encoder to it, `export` writes a bundle, and
`evaluation` measures that. `finetune` does all four for one repository. `pretrained` and `experiments` repeat
the paper's work, `smells` and `grading` fit rules and grades to labels, and `adapters` tunes the LLM.
"""
