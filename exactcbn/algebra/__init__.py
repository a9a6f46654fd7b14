"""Exact values: fractions, terms in symbols, their normal forms, and the way to sympy and back."""
