"""Physics on recorded Yee samples, with the grid's own dispersion, for the metrics to use."""
