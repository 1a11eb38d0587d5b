"""Pure edits, the undo history and the pointer gestures, without Qt."""
