"""The result folder and the index of runs."""
