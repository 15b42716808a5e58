"""Texts as character n-grams, a classifier that suits them, and distances between texts."""

from .bayes import MultinomialNBLearner, MultinomialNBModel
from .cleaning import Cleaning
from .distances import compression_distances, cosine_distances
from .keyness import contrast, ngrams_table
from .ngrams import CharNGrams, NGramColumn, Spectra, Vectorizer

__all__ = [
    "CharNGrams",
    "Cleaning",
    "MultinomialNBLearner",
    "MultinomialNBModel",
    "NGramColumn",
    "Spectra",
    "Vectorizer",
    "compression_distances",
    "contrast",
    "cosine_distances",
    "ngrams_table",
]
