"""What a model file says about the run that made it."""

import msgspec


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Nothing here plays a part in a score."""
