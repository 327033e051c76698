"""Speaks a bot's side of the protocol."""

import contextlib
import json
import random
import sys
import time
from collections.abc import Callable
from typing import Any, TextIO

from palestra._native import GAMES, Game

Choose = Callable[[dict[str, Any], float, Game], str | tuple[str, Any]]


def serve(choose: Choose, *, sample: int = 0) -> None:
    """Runs a bot until its input ends, and calls `choose(turn, deadline, game)` for each move.

    `turn` is the protocol's message, with the `params` and `max_plies` of the match added to it.
    The time is up when `time.monotonic()` reaches `deadline`.
    `game` is built from the seat's view alone, and its hidden cards are guess number `sample`.
    `choose` returns a move, or a move and an `info` for the log.

    Each match seeds the module `random`, and what `choose` prints goes to stderr. The program
    exits with an error if it is asked to play a game that is not in `GAMES`.
    """
    replies = sys.stdout
    options: dict[str, Any] = {}
    of_match: dict[str, Any] = {}
    # The referee would take a printed dict for a malformed answer.
    with contextlib.redirect_stdout(sys.stderr):
        for line in sys.stdin.buffer:
            received = time.monotonic()
            message = json.loads(line)
            if message["type"] == "start":
                _check_game(message["game"])
                options, params = message["options"], message.get("params", {})
                of_match = {"params": params, "max_plies": message.get("max_plies")}
                random.seed(message["seed"])
                _send({"ready": True}, replies)
            elif message["type"] == "turn":
                ply, deadline = message["ply"], received + message["time_ms"] / 1000
                game = Game.from_view(
                    message["game"], message["state"], message["seat"], options, sample
                )
                choice = choose(message | of_match, deadline, game)
                _send({"ply": ply, **_answer(choice)}, replies)


def _check_game(name: str) -> None:
    if name not in GAMES:
        sys.exit(
            f"palestra.serve has no engine for {name!r}, only for {', '.join(GAMES)}. "
            "`palestra new python` and `palestra new searcher` write bots that play any game."
        )


def _answer(choice: object) -> dict[str, Any]:
    match choice:
        case str(move):
            return {"move": move}
        case tuple((str(move), info)):
            return {"move": move, "info": _as_json_value(info)}
    raise TypeError(f"choose must return a move, or a move and its info, not {choice!r}")


def _as_json_value(info: object) -> object:
    """JSON has no infinity and no NaN, so they become text."""
    return json.loads(json.dumps(info, default=_from_numpy), parse_constant=str)


def _from_numpy(value: Any) -> object:
    if not hasattr(value, "tolist"):
        raise TypeError(f"the info of a move holds {value!r}, which cannot be written as JSON")
    return value.tolist()


def _send(reply: dict[str, Any], replies: TextIO) -> None:
    print(json.dumps(reply), file=replies, flush=True)
