"""Satisfiability over the reals, and the only door to z3."""
