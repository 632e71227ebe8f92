from functools import cache

import pytest

from rocpanel.report import Provenance, write_evaluation, write_pairwise, write_run
from tests.report.results import result

PROVENANCE = Provenance(
    "rocpanel run 'cohort <1>.csv' --label label --out results",
    {"splits": 8, "include": ["</code><script>alert(3)</script>"]},
    {"cohort <1>.csv": "0123456789abcdef" * 4},
)


@pytest.fixture(scope="session")
def written(tmp_path_factory):
    """A function from a kind of result to the folder that it was written to."""

    @cache
    def write(kind):
        folder = tmp_path_factory.mktemp(kind)
        writers = {"evaluate": write_evaluation, "pairwise": write_pairwise}
        writers.get(kind.partition("-")[0], write_run)(result(kind), folder, PROVENANCE)
        return folder

    return write
