"""Extract Class."""
