"""Timings of the window, the commands and the Python functions."""
