"""The failures whose messages are written for the user."""


class StudioError(Exception):
    """Something that the user can put right. The message names the place and the remedy."""


class FileError(StudioError):
    """A file cannot be read or written."""


class InputError(StudioError, ValueError):
    """A name, number, array or option cannot be used."""


class ModelError(StudioError, ValueError):
    """The model has errors, so it is not solved."""
