"""A bot that walks the game tree breadth first, and reports the positions that it got a second.

With the argument `children` it asks for all of a position's successors at once.
"""

import json
import sys
import time
from collections import deque
from typing import Any

POSITIONS = 4000
MEASURED_PLY = 4
Json = dict[str, Any]


def ask(question: Json) -> Json:
    print(json.dumps(question), flush=True)
    answer: Json = json.loads(input())
    return answer


def positions_a_second(turn: Json) -> float:
    started, count = time.perf_counter(), 0
    queue: deque[tuple[list[str], list[str]]] = deque([([], turn["legal"])])
    while count < POSITIONS:
        line, legal = queue.popleft()
        if sys.argv[1] == "children":
            children = ask({"what_if": line, "children": True})["children"]
        else:
            children = [ask({"what_if": [*line, move]}) for move in legal]
        queue.extend(([*line, move], children[index]["legal"]) for index, move in enumerate(legal))
        count += len(children)
    return count / (time.perf_counter() - started)


for text in sys.stdin:
    message = json.loads(text)
    if message["type"] == "start":
        print(json.dumps({"ready": True}), flush=True)
    elif message["type"] == "turn":
        rate = positions_a_second(message) if message["ply"] == MEASURED_PLY else None
        print(json.dumps({"move": message["legal"][0], "info": rate}), flush=True)
