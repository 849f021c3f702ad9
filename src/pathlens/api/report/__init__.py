"""The report of a run: its figures, its tables, and the one HTML file that holds them."""
