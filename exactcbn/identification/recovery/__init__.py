"""Theorems 1 and 2 against a black box. Nothing here can import a diagram or the engine."""
