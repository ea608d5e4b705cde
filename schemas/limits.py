"""The largest input that yeeflow takes. docs/limits.md lists these limits."""

INT32_MAX = 2**31 - 1

MAX_SPEC_BYTES = 128 * 2**20
MAX_REQUEST_BYTES = 64 * 2**20  # of one MCP message on standard input
MAX_ARGUMENT_VALUES = 50_000  # of a tool's argument other than its spec
MAX_STORED_BYTES = 512 * 2**20  # of a manifest, or another JSON file of a result
MAX_JSON_OBJECTS = 500_000
MAX_JSON_ARRAYS = 2_000_000
MAX_JSON_KEYS = 3_000_000
MAX_OBJECT_KEYS = 1000
MAX_JSON_VALUES = 6_000_000

MAX_SOURCES = 200_000
MAX_STRUCTURES = 100_000
MAX_MONITORS = 10_000
MAX_VERTICES = 100_000  # of one polygon
MAX_FREQUENCIES = 100_000  # of one monitor or source
MAX_GRADED_CELLS = 1_000_000  # along one axis

MAX_STEPS = INT32_MAX
MAX_STATE_WORDS = 2**31  # the kernels index their float32 state with 32 bits

MAX_LISTED_ISSUES = 20  # of one id in a report; the rest are counted
