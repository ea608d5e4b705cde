"""The validation stages that need no rasterising, and the report that joins all stages."""
