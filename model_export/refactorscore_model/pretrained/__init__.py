"""Hugging Face RoBERTa-family encoders: the paper's kind of model."""
