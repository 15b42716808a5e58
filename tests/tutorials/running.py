"""Running a tutorial, or a stored workflow, as its reader would."""

import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

from orangecontrib.discovery.cli import runner, tutorials


@contextmanager
def finished(path):
    """Run a copy of the workflow, alone in another folder, and check that nothing went wrong."""
    with (
        tempfile.TemporaryDirectory() as folder,
        runner.opened(Path(shutil.copy(path, folder))) as workflow,
    ):
        assert workflow.run(200)
        yield workflow
        assert not workflow.crashes
        messages = [text for node in workflow.scheme.nodes for text in workflow.messages(node)]
        assert not [text for kind, text in messages if kind == "Error"]


def tutorial(name):
    """Return `finished` for the tutorial with this name, after its number."""
    (path,) = [path for path in tutorials() if path.stem.partition("-")[2] == name]
    return finished(path)
