"""The manual. Its HTML form is served as F1 help."""
