"""What both networks share: preparation, folds, losses and ensembles."""
