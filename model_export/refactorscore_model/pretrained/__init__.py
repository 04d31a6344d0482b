"""Hugging Face RoBERTa-family encoders: the paper's kind of model.

`loading` reads a checkpoint and its `heads` into a `network`, which `exporting` turns into ONNX graphs.
"""
