"""The views of Exceptions and Random Rules."""
