"""The API for everything that the study pages do. `experiments.api` has the addresses."""
