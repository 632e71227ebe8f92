"""Stage 1: a file of any kind to a `Table`, which is a header and the cells under it."""
