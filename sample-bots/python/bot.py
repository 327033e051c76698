"""A Palestra bot that plays every game at random. Make `choose` cleverer."""

import json
import random
import sys
from typing import Any


def choose(turn: dict[str, Any]) -> str:
    """Picks one of turn["legal"]. The position is in turn["state"]."""
    legal: list[str] = turn["legal"]
    return random.choice(legal)


def send(reply: dict[str, Any]) -> None:
    # Without the flush, the line would wait in a buffer until time runs out.
    print(json.dumps(reply), flush=True)


def main() -> None:
    for line in sys.stdin.buffer:
        message = json.loads(line)
        if message["type"] == "start":
            random.seed(message["seed"])
            send({"ready": True})
        elif message["type"] == "turn":
            send({"ply": message["ply"], "move": choose(message)})


if __name__ == "__main__":
    main()
