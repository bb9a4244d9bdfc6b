"""The main job: a window of turns becomes memories in the hub."""
