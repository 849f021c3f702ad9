"""Sample sheets: outcomes, covariates and patients, joined to the matrices."""
