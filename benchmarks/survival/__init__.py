"""Prognostic panels: accuracy and speed beside the Cox lasso, and validity."""
