"""`Game` agrees with the referee, and behaves as a Python value."""

import copy
import pickle
import random
import re
from pathlib import Path

import pytest
from support import SETUPS, deal, each_setup, play, positions

from palestra import GAMES, Game, IllegalMove


def test_the_setups_cover_every_game():
    assert {name for name, _, _ in SETUPS.values()} == set(GAMES)


@each_setup
def test_a_seed_gives_the_match_that_the_command_plays(setup):
    record, messages = play(setup, *["builtin:random"] * SETUPS[setup][1], "--seed=7")
    game = deal(setup, 7)
    assert game == Game(record["game"], len(record["bots"]), record["seed"], record["options"])
    assert game.options == record["options"]
    turns = [message for message in messages if message["type"] == "turn"]
    for turn, move in zip(turns, record["moves"], strict=True):
        assert (game.to_move, game.scores) == (turn["seat"], None)
        assert (game.view(turn["seat"]), game.legal()) == (turn["state"], turn["legal"])
        game.play(move)
    assert (game.to_move, game.scores, game.legal()) == (None, record["scores"], [])


@each_setup
def test_copies_and_pickles_are_equal_and_go_on_alike(setup):
    games = list(positions(setup, 1))
    assert len(set(games)) == len(games)
    for game in games:
        twins = [game.copy(), copy.copy(game), copy.deepcopy(game)]
        twins += [pickle.loads(pickle.dumps(game, protocol)) for protocol in (2, 5)]
        assert all(twin == game and hash(twin) == hash(game) for twin in twins)
        assert len({twin.play_out(3) for twin in twins}) == len(set(twins)) == 1
        assert twins[0].scores is not None
        assert (twins[0] == game) == (game.to_move is None)


def test_stored_pickles_still_load():
    """The first release wrote this file. It must never be written again."""
    stored = pickle.loads(Path(__file__).with_name("games-0.1.0.pickle").read_bytes())
    assert stored.keys() == SETUPS.keys()
    for setup, games in stored.items():
        match = list(positions(setup, 1))
        assert games == [match[0], match[len(match) // 2], match[-1]]


def test_equality_looks_at_the_position_and_not_at_the_way_there():
    a, b = Game("abyss", seed=1), Game("abyss", seed=2)
    for game, moves in [(a, ["w@a1", "w@b2"]), (b, ["w@b2", "w@a1"])]:
        for move in moves:
            game.play(move)
    assert a == b and hash(a) == hash(b)
    assert a != "abyss"
    assert Game("evasion", seed=1) != Game("evasion", seed=1).guess(0)
    assert Game("cartagena", seed=1) != Game("cartagena", seed=1, options={"max_turns": 9})


@each_setup
def test_a_game_from_a_view_holds_no_hidden_card(setup):
    for game in list(positions(setup, 2))[:-1]:
        seat = game.to_move
        rebuilt = Game.from_view(game.name, game.view(seat), seat, game.options, sample=5)
        assert (rebuilt.view(seat), rebuilt.legal()) == (game.view(seat), game.legal())
        # The guess is the same whatever the real cards are.
        assert rebuilt == game.guess(seat, 5) == game.guess(seat, 6).guess(seat, 5)


@each_setup
def test_every_position_prints_and_has_an_estimate(setup):
    for game in positions(setup, 3):
        assert str(game).count("\n") >= 3 and str(game) in repr(game)
        for seat in range(game.players):
            assert 0 <= game.estimate(seat) <= 1
            assert game.guess(seat, 1).view(seat) == game.view(seat)
    best = max(game.scores)
    top = 1 if game.scores.count(best) == 1 else 0.5
    estimates = [game.estimate(seat) for seat in range(game.players)]
    assert estimates == [top if score == best else 0 for score in game.scores]


def test_the_strings_of_moves_are_shared_but_the_lists_are_not():
    first, second = Game("bloc").legal(), Game("bloc").legal()
    assert first is not second
    assert all(a is b for a, b in zip(first, second, strict=True))


def test_an_illegal_move_says_why_and_changes_nothing():
    game = Game("musketeers")
    for move, reason in [("a2-a3", "their own pieces"), ("é\x1b" * 999, "c3-c4"), ("", "c3-c4")]:
        with pytest.raises(IllegalMove, match=reason) as raised:
            game.play(move)
        assert len(str(raised.value)) < 300 and game == Game("musketeers")
    assert type(pickle.loads(pickle.dumps(raised.value))) is IllegalMove
    game.play_out()
    with pytest.raises(IllegalMove, match="over"):
        game.play("c3-c4")


def test_without_a_seed_the_module_random_deals():
    random.seed(1)
    first, second = Game("evasion"), Game("evasion")
    random.seed(1)
    assert Game("evasion") == first != second


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: Game("blok"), ValueError, "bloc"),
        (lambda: Game("bloc", 3), ValueError, "for 2 players, not 3"),
        (lambda: Game("bloc", -1), ValueError, "-1 is negative"),
        (lambda: Game("bloc", seed=-1), ValueError, "a seed is"),
        (lambda: Game("bloc", seed=1.5), TypeError, "a seed is"),
        (lambda: Game("bloc", seed="soon"), ValueError, "a seed is"),
        (lambda: Game("bloc", options={"row": 3}), ValueError, "rows"),
        (lambda: Game("bloc", options={"rows": 99}), ValueError, "26"),
        (lambda: Game("bloc", options={"rows": float("nan")}), ValueError, "JSON"),
        (lambda: Game("bloc").view(2), ValueError, "no seat 2"),
        (lambda: Game("bloc").estimate(-1), ValueError, "no seat -1"),
        (lambda: Game("bloc").observation(2), ValueError, "no seat 2"),
        (lambda: Game("bloc").guess(0, -1), ValueError, "-1 is negative"),
        (lambda: Game("bloc").move_of(-1), IllegalMove, "no such action"),
        (lambda: Game.from_view("bloc", {}, 0), ValueError, "board"),
        (lambda: Game.from_view("bloc", Game("bloc").view(0), 1), ValueError, "seat 1 never"),
        (lambda: Game.from_view("abyss", Game("abyss").view(0), 9), ValueError, "seat 9 never"),
    ],
)
def test_a_bad_argument_gets_a_clear_error(call, error, text):
    with pytest.raises(error, match=re.escape(text)):
        call()
