"""Best-worst scaling: counted and pooled scores of texts, and their reliability."""
