"""What the package raises and warns when the fault is in the input."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause and the remedy."""


class PanelWarning(UserWarning):
    """Input that can be used, but with a result that needs a second look."""
