"""For launchers that take a module, such as `accelerate launch -m refactorscore_model`."""

import sys

from refactorscore_model.cli import main

if __name__ == "__main__":
    sys.exit(main())
