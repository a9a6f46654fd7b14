"""The paper's constructions: reading a world's tables off the points where a decision flips."""
