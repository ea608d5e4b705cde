"""The geometry of each kind of structure: which points and how much of a voxel it holds."""
