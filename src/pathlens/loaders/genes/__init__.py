"""The identifiers of genes, and their species."""
