"""A Dask cluster and a Prefect server on loopback, and the checks that are too long for CI."""
