import os
import tempfile
from pathlib import Path

from AnyQt.QtGui import QFont

os.environ["QT_QPA_PLATFORM"] = "offscreen"
os.environ.setdefault("NUMBA_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "numba"))
# Keep Orange's settings and caches away from the user's own.
_home = tempfile.TemporaryDirectory()
for _name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
    os.environ[_name] = _home.name

from orangecontrib.discovery.cli.runner import application  # noqa: E402

# Qt 5 and Qt 6 choose different fonts without a display, and sizes are tested.
_font = QFont("DejaVu Sans")
_font.setPixelSize(12)
application().setFont(_font)
