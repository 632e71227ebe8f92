"""Knowing a list of candidates for this program's own output."""

from pathlib import Path

from rocpanel.common.errors import InputError
from rocpanel.model import load_model
from rocpanel.readers.name_files import headings_of
from rocpanel.study import Study

_OWN_HEADINGS = {"selection_frequency", "auc_lost"}


def require_prespecified(path: Path, study: Study) -> None:
    """Refuse to take a run's own table for a list that was fixed without these samples."""
    if not _OWN_HEADINGS & headings_of(path):
        return
    beside = path.with_name("model.json")
    model = load_model(beside) if beside.is_file() else None
    if model is None or model.record is None:
        raise InputError(
            f"{path.name} is from an earlier run, and no model.json beside it shows that that run "
            "had other samples. Leave out --prespecified, or if it had, give the names as a plain "
            "list."
        )
    if known := int(model.training_samples(study).sum()):
        raise InputError(
            f"{path.name} was chosen on {known:,} of these very samples, so it was not fixed "
            "without them. Leave out --prespecified."
        )
