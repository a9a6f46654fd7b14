"""Policy oracles: simulated ones, Python callables, and programs that speak the protocol."""
