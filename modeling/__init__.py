"""A study's results: refitting them as answers arrive, showing them and reporting them."""
