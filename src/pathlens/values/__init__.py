"""Frozen values that cross the parts of pathlens."""
