"""A module a command, each with `execute(call)`."""
