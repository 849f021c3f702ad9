"""Loaded sources, and the networks that Cypher makes of them."""
