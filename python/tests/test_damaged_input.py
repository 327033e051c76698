"""Damaged moves, views and pickles are refused, or give a game that works. None causes a panic."""

import json
import pickle
import random

import pytest
from support import each_setup, positions

from palestra import Game, IllegalMove

VALUES = [None, True, -1, 0, 1, 2, 3, 7, 17, 54, 55, 127, -128, 255, 2**32 - 1, "", [], {}]
WORDS = ["place", "choose", "color", "push", "white", "black", "red", "blue", "hat", "skull"]


def damaged(value, rng):
    """Returns a copy of a JSON value with one part changed."""
    if isinstance(value, dict) and value and rng.random() < 0.95:
        key = rng.choice(list(value))
        return {**value, key: damaged(value[key], rng)}
    if isinstance(value, list) and value and rng.random() < 0.95:
        at = rng.randrange(len(value))
        changed = [damaged(value[at], rng)]
        middle = rng.choice([changed, changed, changed, [], [value[at], rng.choice(value)]])
        return value[:at] + middle + value[at + 1 :]
    if isinstance(value, str) and value and rng.random() < 0.8:
        at = rng.randrange(len(value))
        return value[:at] + rng.choice(".wWbBMGaz0129-:@é") + value[at + 1 :]
    return rng.choice(WORDS if isinstance(value, str) else VALUES)


def use(game, rng):
    for _ in range(3):
        for seat in range(game.players):
            assert game.guess(seat).players == game.players
            assert game.view(seat) and game.observation(seat).size and 0 <= game.estimate(seat) <= 1
        assert str(game) and pickle.dumps(game)
        assert [game.move_of(action) for action in game.legal_actions()] == game.legal()
        if game.to_move is not None:
            game.play(rng.choice(game.legal()))
    game.play_out(1)
    assert len(game.scores) == game.players and str(game)


@each_setup
def test_moves(setup):
    rng = random.Random(1)
    for game in list(positions(setup, 1))[:-1]:
        legal = game.legal()
        for _ in range(20):
            if (move := str(damaged(rng.choice(legal), rng))) in legal:
                game.copy().play(move)
            else:
                with pytest.raises(IllegalMove):
                    game.play(move)


@each_setup
def test_views(setup):
    rng, games, refused = random.Random(2), list(positions(setup, 2)), 0
    for game in rng.choices(games, k=2000):
        seat = game.to_move or 0
        view = game.view(seat)
        for _ in range(rng.choice([1, 1, 2, 5])):
            view = damaged(view, rng)
        try:
            rebuilt = Game.from_view(game.name, view, seat, game.options)
        except (ValueError, TypeError):
            refused += 1
        else:
            use(rebuilt, rng)
    assert 0 < refused < 2000


@each_setup
def test_pickles(setup):
    rng, games, refused = random.Random(3), list(positions(setup, 3)), 0
    for game in rng.choices(games, k=2000):
        restore, (name, players, options, view, to_move, hidden) = game.__reduce__()
        match rng.randrange(5):
            case 0:
                players = rng.randrange(7)
            case 1:
                to_move = rng.choice([None, 0, 1, 2, 9])
            case 2:
                hidden = bytes(rng.choice([byte] * 50 + [0, 200]) for byte in hidden or b"\0")
            case _:
                view = json.dumps(damaged(json.loads(view), rng)).encode()
        try:
            rebuilt = restore(name, players, options, view, to_move, hidden)
        except ValueError:
            refused += 1
        else:
            use(rebuilt, rng)
    assert 0 < refused < 2000
