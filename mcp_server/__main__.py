import sys

from yeeflow.mcp_server.server import main

sys.exit(main())
