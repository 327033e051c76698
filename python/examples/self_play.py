"""Learns The Three Musketeers by playing against itself, and then plays it as a bot.

    python3 self_play.py train
    palestra sprt musketeers 'python3 self_play.py' builtin:greedy --elo1 50 --files weights.npy

It learns the value of a position for the musketeers, from -1 to 1, by temporal differences. For
each placing of the musketeers and each side to move, it has a weight for each occupied cell. The
bot looks only one move ahead, as `builtin:greedy` does.
"""

import random
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from palestra import Game, serve

Array = NDArray[Any]
WEIGHTS = Path(__file__).with_name("weights.npy")
GAMES, STEPS, LEARNING_RATE, EXPLORATION = 64, 15_000, 0.03, 0.1


def observe(games: list[Game]) -> Array:
    return np.array([game.observation(0) for game in games])


def features(boards: Array) -> tuple[Array, Array]:
    """Returns each board's row of weights, and its occupied cells."""
    musketeers, guards, _, to_move = boards.reshape(-1, 25, 4).transpose(2, 0, 1)
    placing = musketeers.nonzero()[1].reshape(-1, 3) @ [25**2, 25, 1]
    return 2 * placing + to_move[:, 0], musketeers + guards


def predict(weights: Array, boards: Array) -> Any:
    rows, occupied = features(boards)
    return np.tanh((weights[rows] * occupied).sum(axis=1))


def after(game: Game, move: str) -> Game:
    child = game.copy()
    child.play(move)
    return child


def best_moves(weights: Array, games: list[Game]) -> list[tuple[float, str]]:
    """Returns the best move in each game, with its value."""
    children = [after(game, move) for game in games for move in game.legal()]
    guesses = zip(children, predict(weights, observe(children)).tolist(), strict=True)
    values = (2 * child.scores[0] - 1 if child.scores else guess for child, guess in guesses)
    choices = [[(next(values), move) for move in game.legal()] for game in games]
    return [
        max(it) if game.to_move == 0 else min(it) for game, it in zip(games, choices, strict=True)
    ]


def train() -> Array:
    weights = np.zeros((2 * 25**3, 25), np.float32)
    games = [Game("musketeers") for _ in range(GAMES)]
    for _ in range(STEPS):
        targets, moves = zip(*best_moves(weights, games), strict=True)
        # A position should have the value of its best move, however the board is turned or flipped.
        boards = observe(games)
        errors = np.array(targets) - predict(weights, boards)
        for turns in range(4):
            for side in (boards, boards[:, ::-1]):
                rows, occupied = features(np.rot90(side, turns, axes=(1, 2)))
                weights[rows] += LEARNING_RATE * errors[:, np.newaxis] * occupied
        for game, move in zip(games, moves, strict=True):
            game.play(random.choice(game.legal()) if random.random() < EXPLORATION else move)
        games = [Game("musketeers") if game.scores else game for game in games]
    return weights


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["train", *seed]:
            random.seed(" ".join(seed))
            np.save(WEIGHTS, train())
        case [] if WEIGHTS.exists():
            learned = np.load(WEIGHTS)
            serve(lambda turn, deadline, game: best_moves(learned, [game])[0][1])
        case _:
            sys.exit(f"First run: python3 {sys.argv[0]} train [SEED]")
