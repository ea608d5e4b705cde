import sys

from yeeflow.cli import main

sys.exit(main())
