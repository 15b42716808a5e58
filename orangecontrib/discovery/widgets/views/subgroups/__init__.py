"""The views of Subgroup Rules."""
