"""Scenes: devices in physical terms, free of any mesh.

The format: `model` is its root, with `objects`, `optics`, `settings`, `band` and `values`;
`quantities` does the arithmetic with units. `recognition` and `loading` read it.

Laying out, in the order in which `compiler` calls them: `draft` (`building` makes the `solids`, and
`palette` their media), `waves`, `ports`, `domain`, `needs`, `mesh` (with `spacing`), `timing`,
`sources`, `monitors` and `findings`.

For the tools: `validation`, `description`, `editing`, `importing` and `json_schema`.
"""
