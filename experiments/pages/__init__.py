"""The researcher's pages for making, configuring and launching a study."""
