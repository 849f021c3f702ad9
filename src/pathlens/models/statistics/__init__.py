"""Tests of molecules and pathways."""
