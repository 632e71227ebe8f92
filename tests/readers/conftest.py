import pytest

from rocpanel.readers import read_study


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def read(save):
    """Read a table given as text, with `sheet_text` as its sample sheet."""

    def read(content, sheet_text=None, **options):
        if sheet_text is not None:
            options["samples"] = save(sheet_text, "sheet.csv")
        return read_study(save(content), **options)

    return read
