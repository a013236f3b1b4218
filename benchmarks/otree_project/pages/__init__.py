"""A page for each pair, as oTree studies are usually written."""

import json
import os
from pathlib import Path

from otree import api

PAIRS = json.loads(Path("pairs.json").read_text())


class C(api.BaseConstants):
    NAME_IN_URL = "pages"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = int(os.environ["PAIRS_EACH"])


class Subsession(api.BaseSubsession):
    pass


class Group(api.BaseGroup):
    pass


class Player(api.BasePlayer):
    side = api.models.IntegerField(choices=[0, 1])


class Choose(api.Page):
    form_model = "player"
    form_fields = ["side"]

    @staticmethod
    def vars_for_template(player):
        left, right = PAIRS[(player.id_in_subsession - 1) * C.NUM_ROUNDS + player.round_number - 1]
        return {"left": left, "right": right}


page_sequence = [Choose]
