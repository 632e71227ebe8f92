"""Transforms that are learned on the training rows and frozen into the model."""
