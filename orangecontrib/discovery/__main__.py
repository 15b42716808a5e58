"""`python -m orangecontrib.discovery` is the `orange-discovery` command."""

import sys

from .cli import main

if __name__ == "__main__":
    sys.exit(main())
