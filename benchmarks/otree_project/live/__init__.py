"""All of a person's answers go over one WebSocket."""

import json
import os
from pathlib import Path

from otree import api


class C(api.BaseConstants):
    NAME_IN_URL = "live"
    PLAYERS_PER_GROUP = None
    NUM_ROUNDS = 1
    EACH = int(os.environ["PAIRS_EACH"])


class Subsession(api.BaseSubsession):
    pass


class Group(api.BaseGroup):
    pass


class Player(api.BasePlayer):
    answered = api.models.IntegerField(initial=0)


class Pair(api.ExtraModel):
    player = api.models.Link(Player)
    position = api.models.IntegerField()
    left = api.models.StringField()
    right = api.models.StringField()
    side = api.models.IntegerField()


def creating_session(subsession):
    pairs = iter(json.loads(Path("pairs.json").read_text()))
    for player in subsession.get_players():
        for position, (left, right) in zip(range(C.EACH), pairs, strict=False):
            Pair.create(player=player, position=position, left=left, right=right)


class Choose(api.Page):
    @staticmethod
    def live_method(player, message):
        if "side" in message:
            Pair.filter(player=player, position=player.answered)[0].side = message["side"]
            player.answered += 1
        upcoming = Pair.filter(player=player, position=player.answered)
        return {player.id_in_group: [[pair.left, pair.right] for pair in upcoming]}


page_sequence = [Choose]
