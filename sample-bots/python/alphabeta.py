"""A Palestra bot that looks ahead with an alpha-beta search. Make `estimate` cleverer.

It needs the package `palestra`, so run it with the Python of the environment that has that.
"""

import math
import random
import time
from typing import Any

import palestra

# The deadline includes the whole bank, so one move must not take all the time until then.
SHARE_OF_TIME = 0.1
MAX_DEPTH = 40


def estimate(game: palestra.Game, seat: int) -> float:
    """Says how well `seat` stands, from 0 (lost) to 1 (won). `game.view(seat)` has the board."""
    return game.estimate(seat)


def after(game: palestra.Game, move: str) -> palestra.Game:
    child = game.copy()
    child.play(move)
    return child


def search(
    game: palestra.Game, seat: int, depth: int, alpha: float, beta: float, stop: float
) -> float:
    """Returns the value of `game` for `seat`, if all the other seats play against it."""
    if depth == 0 or game.to_move is None:
        return estimate(game, seat)
    is_mine = game.to_move == seat
    for move in game.legal():
        if time.monotonic() > stop:
            raise TimeoutError
        value = search(after(game, move), seat, depth - 1, alpha, beta, stop)
        if is_mine:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if is_mine else beta


def choose(turn: dict[str, Any], deadline: float, game: palestra.Game) -> tuple[str, Any]:
    """Looks one move ahead, then two, and so on, until the time is up."""
    stop = time.monotonic() + SHARE_OF_TIME * (deadline - time.monotonic())
    moves = game.legal()
    random.shuffle(moves)
    info: dict[str, float] = {}
    for depth in range(MAX_DEPTH if len(moves) > 1 else 0):
        best, best_value = moves[0], -math.inf
        try:
            for move in moves:
                value = search(after(game, move), turn["seat"], depth, best_value, math.inf, stop)
                if value > best_value:
                    best, best_value = move, value
        except TimeoutError:
            break
        # The best move goes first, so that the next search can skip more.
        moves.insert(0, moves.pop(moves.index(best)))
        info = {"depth": depth + 1, "value": round(best_value, 3)}
        if best_value in (0, 1):
            break
    return moves[0], info


if __name__ == "__main__":
    palestra.serve(choose)
