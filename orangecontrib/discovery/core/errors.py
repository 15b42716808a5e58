"""The error that stands for a problem with the user's data or settings."""


class InputError(ValueError):
    """The input cannot be used. The text names the cause and the way out; widgets show it as is."""
