"""Prints the moves a second of OpenSpiel's uniformly random bots in Clobber on Bloc's board."""

import time

import pyspiel  # type: ignore[import-not-found]

GAMES = 20_000

game = pyspiel.load_game("clobber", {"rows": 7, "columns": 6})
bots = [pyspiel.make_uniform_random_bot(seat, seat + 1) for seat in range(2)]
moves = 0
started = time.perf_counter()
for seed in range(GAMES):
    state = game.new_initial_state()
    pyspiel.evaluate_bots(state, bots, seed)
    moves += state.move_number()
print(moves / (time.perf_counter() - started))
