"""An alpha-beta search that knows no rules: it asks the referee with `what_if`."""

import contextlib
import itertools
import json
import random
import sys
import time
from typing import Any

QUESTIONS, WIN = 2000, 1000.0  # A search stops after this many questions, or half of its time.
Json = dict[str, Any]
unread: list[Json] = []  # A message waits here if it came in place of an answer.


def estimate(game: str, seat: int, position: Json) -> float:
    """Guesses how good a position is for `seat`. Better guesses make a better bot."""
    state, scores = position["state"], position["scores"]
    if scores:
        lead = scores[seat] - max(scores[:seat] + scores[seat + 1 :])
        return WIN if lead > 0 else -WIN if lead < 0 else 0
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
        if "to_move" not in position:  # This is an error, or a replayed file has no answers.
            unread.append(position)
            raise TimeoutError
        return position

    def search(node: Json, line: list[str], depth: int, low: float, high: float) -> float:
        if depth == 0 or not node["legal"]:
            return estimate(turn["game"], turn["seat"], node)
        is_mine, after = node["to_move"] == turn["seat"], node.setdefault("after", {})
        for move in list(node["legal"]):
            after[move] = after.get(move) or ask([*line, move])  # The next pass reuses it.
            value = search(after[move], [*line, move], depth - 1, low, high)
            if value > low if is_mine else value < high:
                low, high = (value, high) if is_mine else (low, value)
                node["legal"].sort(key=move.__ne__)  # The next pass tries it first.
            if low >= high:
                break
        return low if is_mine else high

    root = {"to_move": turn["seat"], "legal": random.sample(turn["legal"], len(turn["legal"]))}
    with contextlib.suppress(TimeoutError):
        for depth in range(1, 40):
            if abs(search(root, [], depth, -WIN, WIN)) == WIN:
                break
    return str(root["legal"][0])


while message := unread.pop() if unread else json.loads(sys.stdin.readline() or "null"):
    if message["type"] == "start":
        random.seed(message["seed"])
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        print(json.dumps({"ply": message["ply"], "move": choose(message)}), flush=True)
