"""A whole study in one file, from which another installation can carry on."""
