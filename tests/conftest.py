import os
import tempfile

os.environ["QT_QPA_PLATFORM"] = "offscreen"
# Keep Orange's settings and caches away from the user's own.
_home = tempfile.TemporaryDirectory()
for _name in ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"):
    os.environ[_name] = _home.name

from orangecontrib.discovery.cli.runner import application  # noqa: E402

application()
