"""`Model`, `load` and `check`: a thin facade on the layers below, which it imports only when they are needed."""
