"""The engine: a process that hosts Prefect's API on loopback and runs flows by name."""
