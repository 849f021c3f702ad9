"""Pathways, gene sets and topologies in each of their formats."""
