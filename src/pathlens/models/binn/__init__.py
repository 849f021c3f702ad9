"""The biologically informed neural network of Hartman et al. (2023)."""
