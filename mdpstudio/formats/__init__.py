"""Reading and writing files: one module for each format, listed in `registry`."""
