"""One problem on many meshes."""
