"""Both papers repeated on their own data and designs."""
