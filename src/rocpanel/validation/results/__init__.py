"""What `validate` and `evaluate` return, and the verdict that follows from it."""
