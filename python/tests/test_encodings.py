"""The encodings are those of docs/learning.md, which this file works out again from the views."""

import hashlib
import itertools
import re

import numpy as np
import pytest
from support import each_setup, positions

from palestra import IllegalMove

SYMBOLS = ["bottle", "dagger", "hat", "key", "pistol", "skull"]
PINNED = {
    "musketeers": ([5, 5, 4], 1, 100, "8da44fa6e7e9f7ae"),
    "bloc": ([7, 6, 5], 1, 7224, "4525f032d23c7d03"),
    "bloc-9x8": ([8, 9, 5], 1, 21024, "ce8526d9cc6f058e"),
    "abyss": ([5, 5, 7], 1, 678, "d32e4776deb20cc1"),
    "jamaica": ([435], 255, 268, "4b8544080a866c38"),
    "tortuga": ([395], 255, 184, "bcfa4df107de134d"),
    "evasion": ([7786], 1, 1568, "712d16020465b73a"),
}


def planes(view, pieces, flags):
    return [[[cell == it for it in pieces] + flags for cell in row] for row in view["board"][::-1]]


def card_entries(card):
    pairs = [(low, high) for high in range(8) for low in range(high)]
    joined = [any(low in road and high in road for road in card["roads"]) for low, high in pairs]
    return [1, card["alert"] == "red", card["alert"] == "blue", *joined]


def spot(x, y):
    return (y + 6) * 15 + x + 7


def cartagena_observation(game, view, seat):
    def symbols(cards):
        return [card == symbol for card in cards for symbol in SYMBOLS]

    entries = symbols(view["track"])
    for owner in [*range(seat, game.players), *range(seat)]:
        entries += [view["pirates"][owner].count(at) for at in range(len(view["track"]) + 2)]
        entries += [(view["hands"][owner] or {}).get(symbol, 0) for symbol in SYMBOLS]
        entries += [view["hand_sizes"][owner], game.to_move == owner]
    entries += symbols((view["row"] + [None] * 12)[:12])
    entries += [view["discard"][symbol] for symbol in SYMBOLS]
    turns_left = min(game.options["max_turns"] - view["turns"], 255)
    return [*entries, view["stock"], view["actions_left"], turns_left]


def evasion_observation(game, view, seat):
    table, hand = np.zeros((195, 39)), np.zeros((4, 31))
    for card in view["table"]:
        road = next((road for road in card["roads"] if card["car"] in road), [])
        table[spot(card["x"], card["y"])] = card_entries(card) + [port in road for port in range(8)]
    for place, card in enumerate(view["hand"]):
        hand[place] = card_entries(card)
    seen = np.isin(range(55), [card["card"] for card in view["table"] + view["hand"]])
    return np.concatenate([table.flat, hand.flat, seen, [seat == 1, game.to_move == seat]])


def observation(game, seat):
    view, is_to_move = game.view(seat), game.to_move == seat
    match game.name:
        case "musketeers":
            return planes(view, "MG", [seat == 1, is_to_move])
        case "bloc":
            return planes(view, ["wbWB", "bwBW"][seat], [is_to_move])
        case "abyss":
            is_black = view["colors"] is not None and view["colors"][seat] == "black"
            phases = [view["phase"] == it for it in ["place", "choose", "color", "push"]]
            return planes(view, "bw" if is_black else "wb", [*phases, is_to_move])
        case "cartagena":
            return cartagena_observation(game, view, seat)
    return evasion_observation(game, view, seat)


def board_action(name, board, move):
    columns, area = len(board[0]), len(board) * len(board[0])
    places = re.findall(r"([a-z])(\d+)", move)
    cells = [(int(row) - 1) * columns + ord(column) - ord("a") for column, row in places]
    if name == "abyss":
        if not cells:
            return 50 + ["white", "black", "first"].index(move)
        return "wb".index(move[0]) * 25 + cells[0] if "@" in move else 53 + 25 * cells[0] + cells[1]
    step = 4 * cells[0] + [columns, 1, -columns, -1].index(cells[1] - cells[0])
    return step if name == "musketeers" else step * (area + 1) + [*cells, area][2]


def action(name, view, move):
    if "board" in view:
        return board_action(name, view["board"], move)
    what, _, where = move.partition("@")
    if name == "cartagena":
        if not where:
            return ["end", "pass"].index(move)
        return 2 + 7 * int(where) + [*SYMBOLS, "back"].index(what)
    if what == "car":
        return int(where)
    place = [card["card"] for card in view["hand"]].index(int(what.rstrip("r")))
    return 8 + 195 * (2 * place + what.endswith("r")) + spot(*map(int, where.split(":")))


@each_setup
def test_observations_and_actions_follow_from_the_seats_view(setup):
    for game in itertools.chain(*(positions(setup, seed) for seed in range(6))):
        for seat in range(game.players):
            assert np.array_equal(game.observation(seat), observation(game, seat))
        view = game.view(game.to_move or 0)
        assert game.legal_actions() == [action(game.name, view, move) for move in game.legal()]


@each_setup
def test_other_hidden_cards_give_the_same_observation(setup):
    for game in positions(setup, 1):
        for seat in range(game.players):
            assert np.array_equal(game.observation(seat), game.guess(seat, 9).observation(seat))


@each_setup
def test_only_the_legal_actions_have_a_move(setup):
    games = list(positions(setup, 1))
    for game in [*games[:: len(games) // 5], games[-1]]:
        moves = dict(zip(game.legal_actions(), game.legal(), strict=True))
        for number in range(game._layout()[2] + 1):
            if number in moves:
                assert game.move_of(number) == moves[number]
            else:
                with pytest.raises(IllegalMove):
                    game.move_of(number)


def fingerprint(setup):
    digest = hashlib.sha256()
    for game in positions(setup, 1):
        digest.update(repr(sorted(zip(game.legal_actions(), game.legal(), strict=True))).encode())
        for seat in range(game.players):
            digest.update(game.observation(seat).tobytes())
    return (*game._layout(), digest.hexdigest()[:16])


@each_setup
def test_the_encodings_never_change(setup):
    assert fingerprint(setup) == PINNED[setup]
