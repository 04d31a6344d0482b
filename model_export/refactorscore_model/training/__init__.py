"""From mined examples to a trained encoder.

`vocabulary` and `samples` prepare the input. `trainer` fits the `network` to the `objective`, and saves a
`checkpoint` from which a run can be resumed or exported.
"""
