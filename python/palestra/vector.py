"""Steps many games in one call, into NumPy arrays."""

from collections.abc import Mapping
from typing import Any, NamedTuple

try:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("palestra.vector needs NumPy: pip install numpy") from error

from palestra._native import Batch, Game

__all__ = ["Step", "VectorEnv"]


class Step(NamedTuple):
    """Each array has a row for each game. A game that has just ended shows its successor."""

    observations: NDArray[np.uint8]
    """What the seat to move sees."""
    masks: NDArray[np.bool_]
    """Which actions are legal."""
    seats: NDArray[np.int64]
    """The seat to move."""
    rewards: NDArray[np.float32]
    """Each seat's reward, from -1 to 1, if the step ended the game. Otherwise it is 0."""
    done: NDArray[np.bool_]
    """Whether the step ended the game."""


class VectorEnv:
    """`size` games with the same setup. One that ends is replaced with a new deal at once.

    The GIL is released while the games are stepped, so several threads can each run a VectorEnv.
    """

    def __init__(
        self,
        name: str,
        size: int,
        players: int = 2,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        self._start = Game(name, players, 0, options)
        self._batch = Batch(self._start, size)
        shape, _, self.num_actions = self._start._layout()
        self.observation_shape = tuple(shape)
        self.size = size

    def reset(self, seed: int | str | None = None) -> Step:
        """Starts all the games again. `seed` decides all later deals and random actions."""
        self._batch.reset(seed)
        return self._observe(*self._no_results())

    def step(self, actions: ArrayLike) -> Step:
        """Plays one action in each game, or raises IllegalMove and changes no game."""
        given = np.asarray(actions)
        if given.shape != (self.size,):
            raise ValueError(f"the actions must have the shape ({self.size},), not {given.shape}")
        if given.dtype.kind not in "iu":
            raise TypeError(f"the actions must be integers, not {given.dtype}")
        rewards, done = self._no_results()
        self._batch.step(given.astype(np.int64), rewards, done)
        return self._observe(rewards, done)

    def random_actions(self) -> NDArray[np.int64]:
        """Returns a legal action for each game, each equally likely."""
        actions = np.empty(self.size, np.int64)
        self._batch.random_actions(actions)
        return actions

    def game(self, index: int) -> Game:
        """Returns a copy of one of the games, with all its cards."""
        return self._batch.game(index)

    def _no_results(self) -> tuple[NDArray[np.float32], NDArray[np.bool_]]:
        return np.zeros((self.size, self._start.players), np.float32), np.zeros(self.size, np.bool_)

    def _observe(self, rewards: NDArray[np.float32], done: NDArray[np.bool_]) -> Step:
        observations = np.empty((self.size, *self.observation_shape), np.uint8)
        masks = np.empty((self.size, self.num_actions), np.uint8)
        seats = np.empty(self.size, np.int64)
        self._batch.observe(observations, masks, seats)
        return Step(observations, masks.view(np.bool_), seats, rewards, done)
