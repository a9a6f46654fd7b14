"""Verdicts on claims. Only `kernel` can make one."""
