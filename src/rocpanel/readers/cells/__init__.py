"""Text to numbers and words, and the grid that holds them."""
