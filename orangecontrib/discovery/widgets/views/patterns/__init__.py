"""The parts of the pattern widgets."""
