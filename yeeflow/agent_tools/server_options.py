"""What only the person who starts the MCP server may choose: no tool has an argument for it."""

cluster: str | None = None  # the Dask scheduler whose workers solve studies, S-matrices and sweeps
