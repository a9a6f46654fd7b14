"""Theorem 2 as an experiment, over seeded random worlds."""
