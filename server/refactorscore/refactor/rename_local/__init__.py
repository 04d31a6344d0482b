"""Rename Variable, Rename Parameter and Rename Method."""
