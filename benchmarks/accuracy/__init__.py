"""Held-out AUC at a given panel size, beside the peers."""
