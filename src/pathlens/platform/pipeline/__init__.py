"""The stages of training, a file each. `line` puts them in order."""
