"""Results and Scenes in other programs' formats."""
