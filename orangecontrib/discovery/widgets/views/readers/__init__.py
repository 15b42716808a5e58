"""The parts of Load Data."""
