"""The front's side of the engine process: start runs by name, and wait for them."""
