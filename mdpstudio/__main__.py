"""`python -m mdpstudio`."""

import sys

from mdpstudio.cli import main

sys.exit(main())
