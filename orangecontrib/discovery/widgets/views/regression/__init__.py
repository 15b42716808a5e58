"""The plots of Regression Report and Lag Features."""
