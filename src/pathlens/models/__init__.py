"""Arrays in, predictions and importances out."""
