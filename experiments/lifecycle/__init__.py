"""Making, configuring, opening, cloning and deleting a study."""
