"""The parts of the recommender widgets."""
