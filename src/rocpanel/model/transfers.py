"""What a model file says about each transfer that led to it."""

from typing import Annotated

import msgspec

from rocpanel.model.fingerprint import Fingerprint

_Count = Annotated[int, msgspec.Meta(ge=0)]


class Transfer(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Nothing here plays a part in a score.

    Attributes
    ----------
    source : str
        The SHA-256 of the model that was transferred, as `save_model` writes it.
    reference : str
        The name of the file of reference samples.
    class_counts, n_unlabelled : tuple of int, and int
        How many of those were known to be of each class, and how many were not.
    refitted : tuple of str
        What was learned afresh beside the scale: any of "weights", "cut_off" and "calibration".
    replaced : dict of str to str or None
        Each marker that left the panel, and the one that took its place.
    cut_off_interval : tuple of float, or None
        Where 95% of other reference samples like these would have put the cut-off.
    notes : tuple of str
        All of this in words.
    fingerprint : Fingerprint or None
        Of the reference samples whose labels the model has seen.
    """

    source: str
    reference: str
    class_counts: tuple[_Count, ...]
    n_unlabelled: _Count
    refitted: tuple[str, ...]
    replaced: dict[str, str | None]
    cut_off_interval: tuple[float, float] | None
    notes: tuple[str, ...]
    fingerprint: Fingerprint | None
