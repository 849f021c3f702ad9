"""The `pathlens` command."""
