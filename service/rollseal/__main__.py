import sys

from rollseal.cli.main import main

sys.exit(main())
