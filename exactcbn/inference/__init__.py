"""Exact variable elimination, expected utility and envelopes."""
