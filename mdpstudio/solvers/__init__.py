"""Model in, numbers out. Nothing here knows of drawing."""
