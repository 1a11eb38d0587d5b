"""The panels. Each observes the workspace and the player, and none calls another."""
