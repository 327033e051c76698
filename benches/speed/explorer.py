"""A bot that searches the game tree depth first, and reports the positions that it got a second.

With the argument `children` it asks for all of a position's successors at once.
"""

import json
import sys
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

POSITIONS = 4000
DEPTH = 4
MEASURED_PLY = 4
Json = dict[str, Any]


def ask(question: Json) -> Json:
    print(json.dumps(question), flush=True)
    answer: Json = json.loads(input())
    return answer


def search(line: list[str], legal: list[str]) -> Iterator[Json]:
    """Yields the positions that follow `line`, down to the depth limit."""
    if not legal or len(line) == DEPTH:
        return
    if sys.argv[1] == "children":
        children = ask({"what_if": line, "children": True})["children"]
    else:
        children = [ask({"what_if": [*line, move]}) for move in legal]
    yield from children
    for index, move in enumerate(legal):
        yield from search([*line, move], children[index]["legal"])


def positions_a_second(turn: Json) -> float:
    started = time.perf_counter()
    count = sum(1 for _ in islice(search([], turn["legal"]), POSITIONS))
    return count / (time.perf_counter() - started)


for text in sys.stdin:
    message = json.loads(text)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        rate = positions_a_second(message) if message["ply"] == MEASURED_PLY else None
        print(json.dumps({"move": message["legal"][0], "info": rate}), flush=True)
