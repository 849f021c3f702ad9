"""From attributions to a network's importances and shares."""
