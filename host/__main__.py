"""`python -m litepqc`."""

import sys

from litepqc.cli.main import main

sys.exit(main())
