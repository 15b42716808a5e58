"""The views of the text widgets."""
