"""The figures of docs/limits.md, on Linux: `python -m benchmarks.limits [PART OF A NAME ...]`."""

import sys

from benchmarks.limits import refusals

if __name__ == "__main__":
    chosen = sys.argv[1:] or [""]
    all_met = refusals.report(chosen)
    # Only now, so that the children above start small.
    from benchmarks.limits import growth, over_mcp

    print()
    all_met &= over_mcp.report(chosen)
    print()
    growth.report(chosen)
    sys.exit(not all_met)
