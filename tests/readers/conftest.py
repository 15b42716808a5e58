import pytest

from orangecontrib.discovery.readers import read


@pytest.fixture
def reading(tmp_path):
    """Write a file and read it."""

    def write_and_read(content, name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **options)

    return write_and_read
