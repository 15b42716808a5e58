"""The pictures of Exploratory Clustering."""
