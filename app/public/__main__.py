import sys

from metasense.app.cli import main

sys.exit(main())
