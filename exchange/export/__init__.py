"""A study's data as a package of tables, with a codebook."""
