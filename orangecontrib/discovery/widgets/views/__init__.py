"""Plots and tables. A view shows what it is given and knows no widget."""
