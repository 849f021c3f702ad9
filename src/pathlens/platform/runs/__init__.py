"""What can be asked of a stored run."""
