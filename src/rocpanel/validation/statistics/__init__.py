"""From the predictions on test sets to figures with intervals."""
