"""The engines of Palestra's five games, a way to write a bot on them, and a reader for logs.

The modules `palestra.vector` and `palestra.pettingzoo` are environments for machine learning.
"""

from palestra._log import read_matches
from palestra._native import GAMES, Game, IllegalMove, __version__
from palestra._serve import serve

__all__ = ["GAMES", "Game", "IllegalMove", "__version__", "read_matches", "serve"]
