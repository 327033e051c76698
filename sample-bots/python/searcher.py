"""An alpha-beta search that knows no rules: it asks the referee with `what_if`."""

import contextlib
import itertools
import json
import random
import sys
import time
from typing import Any

QUESTIONS = 2000  # A search stops after this many, or when half of its time is gone.
WIN = 1000.0
Json = dict[str, Any]


def estimate(game: str, seat: int, position: Json) -> float:
    """Guesses how good a position is for `seat`. Better guesses make a better bot."""
    state, scores = position["state"], position["scores"]
    if scores:
        mine, best = scores[seat], max(scores[:seat] + scores[seat + 1 :])
        return WIN if mine > best else -WIN if mine < best else 0
    if game == "musketeers":  # They want the rectangle around them to stay large.
        cells = [i for i, c in enumerate("".join(state["board"])) if c == "M"]
        xs, ys = sorted(i % 5 for i in cells), sorted(i // 5 for i in cells)
        return (xs[2] - xs[0]) * (ys[2] - ys[0]) * (-1 if seat else 1)
    if game == "bloc":  # Count the stones that can still capture.
        text, down = " ".join(state["board"]), len(state["board"][0]) + 1
        pairs = [(i, i + step) for step in (1, down) for i in range(len(text) - step)]
        mobile = {i for a, b in pairs if text[a] + text[b] in ("wb", "bw") for i in (a, b)}
        return sum(1 if text[i] == "wb"[seat] else -1 for i in mobile)
    if game == "abyss" and state["colors"]:  # Count the stones on the board.
        stones = ["".join(state["board"]).count(c[0]) for c in state["colors"]]
        return stones[seat] - stones[1 - seat]
    if game == "cartagena":  # Count the pirates' progress and the cards in hand.
        return float(sum(state["pirates"][seat]) + 5 * state["hand_sizes"][seat])
    return 0


def choose(turn: Json) -> str:
    deadline, asked = time.monotonic() + turn["time_ms"] / 2000, itertools.count()

    def ask(line: list[str]) -> Json:
        if next(asked) >= QUESTIONS or time.monotonic() > deadline:
            raise TimeoutError
        print(json.dumps({"ply": turn["ply"], "what_if": line}), flush=True)
        position: Json = json.loads(input())
        return position

    def search(node: Json, line: list[str], depth: int, low: float, high: float) -> float:
        if depth == 0 or not node["legal"]:
            return estimate(turn["game"], turn["seat"], node)
        is_mine = node["to_move"] == turn["seat"]
        for move in list(node["legal"]):
            node[move] = node.get(move) or ask([*line, move])  # The next pass reuses it.
            value = search(node[move], [*line, move], depth - 1, low, high)
            if value > low if is_mine else value < high:
                low, high = (value, high) if is_mine else (low, value)
                node["legal"].remove(move)
                node["legal"].insert(0, move)  # The next pass tries it first.
            if low >= high:
                break
        return low if is_mine else high

    random.shuffle(turn["legal"])
    root = {**turn, "to_move": turn["seat"]}
    with contextlib.suppress(TimeoutError):
        for depth in range(1, 40):
            if abs(search(root, [], depth, -WIN, WIN)) == WIN:
                break
    return str(root["legal"][0])


for text in sys.stdin:
    message = json.loads(text)
    if message["type"] == "start":
        random.seed(message["seed"])
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"ply": message["ply"], "move": choose(message)}), flush=True)
