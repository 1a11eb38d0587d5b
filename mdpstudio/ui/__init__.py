"""The window, the canvas and the painted exports: the only package that imports Qt."""
