"""Small working Scenes for `edit_scene` to start from."""
