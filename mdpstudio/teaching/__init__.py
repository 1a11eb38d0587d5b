"""What a class is shown about a run, as data that any view can draw."""
