"""From trained weights to a model bundle.

`compact` makes the ONNX graphs, `graphs` checks them, `calibration` sets thresholds, and `bundling` writes.
"""
