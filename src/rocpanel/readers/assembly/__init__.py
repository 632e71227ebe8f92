"""Stage 3: an `Arrangement` and the options to a `Study`."""
