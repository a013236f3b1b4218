"""The peer: the same task in oTree, which has no shared pool, so pairs are dealt in advance."""

import os

SESSION_CONFIGS = [
    {"name": "pairs", "app_sequence": [os.environ["APP"]], "num_demo_participants": 1}
]
SESSION_CONFIG_DEFAULTS = {"real_world_currency_per_point": 1, "participation_fee": 0}
LANGUAGE_CODE = "en"
SECRET_KEY = "for a benchmark on loopback"
