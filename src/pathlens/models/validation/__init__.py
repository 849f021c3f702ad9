"""Controls, and the scores of held-out samples."""
