"""Panels at a site that they were not trained at."""
