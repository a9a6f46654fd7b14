"""Diagrams, tables, policies and interventions: immutable, and validated when built."""
