"""The benchmark of real bugs. README.md describes the commands."""

import sys

from bugbench.cli import main

if __name__ == "__main__":
    sys.exit(main())
