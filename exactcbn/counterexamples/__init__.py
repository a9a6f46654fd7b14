"""What goes wrong without each assumption, in certificates that a referee can check alone."""
