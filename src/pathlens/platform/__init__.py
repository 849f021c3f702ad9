"""Joins the parts: the workspace, its Neo4j server, and the verbs of the Python API."""
