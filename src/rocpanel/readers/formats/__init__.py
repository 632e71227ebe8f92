"""What particular programs write. Each module turns the shared table into a layout."""
