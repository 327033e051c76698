"""Measures the package beside OpenSpiel's Clobber on a board of the same size, in one run.

Each rate and its yardstick are measured in turns. A row shows the pair with the median ratio.
"""

import random
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyspiel  # type: ignore[import-not-found]

import palestra
from palestra.vector import VectorEnv

BOARDS = {"musketeers": {"columns": 5, "rows": 5}, "bloc": {"columns": 6, "rows": 7}}
PAIRS, SECONDS = 9, 0.3
SAMPLE_MATCHES, BATCH = 100, 256

# Each call does some work, and returns how many positions that was.
Work = Callable[[], int]


def palestra_search(name: str) -> Work:
    """Copies, plays and lists the moves, once at each position of some random matches."""
    rng, plies = random.Random(1), []
    for _ in range(SAMPLE_MATCHES):
        game = palestra.Game(name)
        while game.to_move is not None:
            plies.append((game.copy(), rng.choice(game.legal())))
            game.play(plies[-1][1])

    def work() -> int:
        for game, move in plies:
            child = game.copy()
            child.play(move)
            child.legal()
        return len(plies)

    return work


def openspiel_search(clobber: Any) -> Work:
    rng, plies = random.Random(1), []
    for _ in range(SAMPLE_MATCHES):
        state = clobber.new_initial_state()
        while not state.is_terminal():
            plies.append((state.clone(), rng.choice(state.legal_actions())))
            state.apply_action(plies[-1][1])

    def work() -> int:
        for state, action in plies:
            child = state.clone()
            child.apply_action(action)
            child.legal_actions()
        return len(plies)

    return work


def palestra_batch(name: str) -> Work:
    """Plays a random action in each game, and gets new arrays of observations and masks."""
    env = VectorEnv(name, BATCH)
    env.reset(seed=1)
    return lambda: len(env.step(env.random_actions()).done)


def openspiel_batch(clobber: Any) -> Work:
    rng = random.Random(1)
    states = [clobber.new_initial_state() for _ in range(BATCH)]
    legal = [state.legal_actions() for state in states]

    def work() -> int:
        observations = np.empty((BATCH, clobber.observation_tensor_size()), np.float32)
        masks = np.zeros((BATCH, clobber.num_distinct_actions()), np.bool_)
        rewards = np.zeros((BATCH, 2), np.float32)
        for index, state in enumerate(states):
            state.apply_action(rng.choice(legal[index]))
            if state.is_terminal():
                rewards[index] = state.returns()
                state = states[index] = clobber.new_initial_state()
            legal[index] = state.legal_actions()
            observations[index] = state.observation_tensor()
            masks[index, legal[index]] = True
        return BATCH

    return work


def rate(work: Work) -> float:
    start, positions = time.perf_counter(), 0
    while (elapsed := time.perf_counter() - start) < SECONDS:
        positions += work()
    return positions / elapsed


def compare(title: str, ours: Work, yardstick: Work, goal: int) -> None:
    pairs = [(rate(ours), rate(yardstick)) for _ in range(PAIRS)]
    rows = sorted((mine / theirs, mine, theirs) for mine, theirs in pairs)
    ratio, mine, theirs = rows[PAIRS // 2]
    spread = f"{rows[0][0]:.1f}–{rows[-1][0]:.1f}"
    print(f"| {title} | {mine:,.0f} | {theirs:,.0f} | {ratio:.1f} ({spread}) | {goal} |")


def main() -> None:
    print("| positions a second | Palestra | OpenSpiel | ratio (range) | goal |")
    print("|---|---|---|---|---|")
    for title, ours, yardstick, goal in [
        ("copy, play and list the moves", palestra_search, openspiel_search, 4),
        ("batched random steps", palestra_batch, openspiel_batch, 20),
    ]:
        for name, board in BOARDS.items():
            clobber = pyspiel.load_game("clobber", board)
            compare(f"{title}, {name.title()}", ours(name), yardstick(clobber), goal)


if __name__ == "__main__":
    main()
