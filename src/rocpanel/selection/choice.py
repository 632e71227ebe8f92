"""A method from its name."""

from typing import Any

from rocpanel.common.errors import InputError
from rocpanel.selection import ForwardSelector, PTIFSSelector, Selector, TGDRSelector

METHODS: dict[str, type[Selector]] = {
    "panel": ForwardSelector,
    "tgdr": TGDRSelector,
    "ptifs": PTIFSSelector,
}


def selector_for(method: str, **options: Any) -> Selector:
    """Refuses an option that would have no effect."""
    for option in options:
        takers = [name for name, kind in METHODS.items() if option in kind().options()]
        if method not in takers:
            raise InputError(
                f"--{option.replace('_', '-')} is an option of --method {' and '.join(takers)}, "
                f"not of {method}. Leave it out, or change the method."
            )
    if options.keys() >= {"n_markers", "max_markers"}:
        raise InputError("--n-markers fixes the size and --max-markers caps a tuned one. Give one.")
    return METHODS[method](**options)
