"""Pictures of specs and results. Matplotlib loads with these modules, so import them late."""
