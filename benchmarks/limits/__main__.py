"""The figures of docs/limits.md, on Linux: `python -m benchmarks.limits [PART OF A NAME ...]`."""

import sys

from benchmarks.limits import refusals

if __name__ == "__main__":
    chosen = sys.argv[1:] or [""]
    all_met = refusals.report(chosen)
    from benchmarks.limits import growth  # only now, so that the children above start small

    print()
    growth.report(chosen)
    sys.exit(not all_met)
