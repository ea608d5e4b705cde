"""The numbers that people ask of a result."""
