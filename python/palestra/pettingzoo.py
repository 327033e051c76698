"""The five games as PettingZoo environments, in which the agents take turns."""

import operator
import random
from collections.abc import Mapping
from typing import Any

try:
    import numpy as np
    from gymnasium import spaces
    from numpy.typing import NDArray
    from pettingzoo import AECEnv
    from pettingzoo.utils.wrappers import OrderEnforcingWrapper
except ModuleNotFoundError as error:
    advice = "palestra.pettingzoo needs PettingZoo: pip install pettingzoo"
    raise ModuleNotFoundError(advice) from error

from palestra._native import Game, rewards

__all__ = ["GameEnv", "env"]

Observation = dict[str, NDArray[Any]]
_RENDER_MODES = ["ansi", "human"]


def env(
    name: str,
    players: int = 2,
    options: Mapping[str, Any] | None = None,
    render_mode: str | None = None,
) -> AECEnv[str, Observation, int]:
    """Returns the environment of a game. Seat 0 is the agent `player_0`, and so on."""
    return OrderEnforcingWrapper(GameEnv(name, players, options, render_mode))


class GameEnv(AECEnv[str, Observation, int]):
    """The environment without its wrapper. `game` is the match, with all its cards."""

    def __init__(
        self,
        name: str,
        players: int = 2,
        options: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        if render_mode not in (None, *_RENDER_MODES):
            raise ValueError(f"render_mode is 'ansi', 'human' or None, not {render_mode!r}")
        self.game = Game(name, players, 0, options)
        self.render_mode = render_mode
        self.metadata = {
            "name": f"palestra_{self.game.name}_v0",
            "render_modes": _RENDER_MODES,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        shape, highest, self._actions = self.game._layout()
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(self._actions) for agent in self.possible_agents
        }
        self.observation_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Dict(
                observation=spaces.Box(0, highest, shape, np.uint8),
                action_mask=spaces.Box(0, 1, (self._actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self._seeds = random.Random()

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deals as `Game` does with `seed`, which also decides the later deals that have none.

        `options` is ignored, because the game's options decide the spaces.
        """
        deal = self._seeds.getrandbits(128) if seed is None else operator.index(seed)
        self.game = Game(self.game.name, self.game.players, deal, self.game.options)
        self._seeds.seed(deal)
        self.agents = self.possible_agents.copy()
        self.agent_selection = self.agents[0]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        if agent not in self.possible_agents:
            raise ValueError(f"there is no agent {agent!r}, only {', '.join(self.possible_agents)}")
        seat = self.possible_agents.index(agent)
        mask = np.zeros(self._actions, np.int8)
        # The legal actions of another seat would give its cards away.
        if seat == self.game.to_move:
            mask[self.game.legal_actions()] = 1
        return {"observation": self.game.observation(seat), "action_mask": mask}

    def step(self, action: int | None) -> None:
        """Plays an action, or raises IllegalMove and changes nothing."""
        if self.terminations[self.agent_selection] or self.truncations[self.agent_selection]:
            self._was_dead_step(action)  # type: ignore[arg-type]
            return
        if action is None:
            raise TypeError(f"{self.agent_selection} is to move, so its action cannot be None")
        self.game.play(self.game.move_of(action))
        if (seat := self.game.to_move) is not None:
            self.agent_selection = self.agents[seat]
        if (scores := self.game.scores) is not None:
            self.rewards = dict(zip(self.agents, rewards(scores), strict=True))
            self.terminations = dict.fromkeys(self.agents, True)
            self._accumulate_rewards()
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        """Draws the board with all the cards. The mode "human" prints it."""
        if self.render_mode == "human":
            print(self.game)
        return str(self.game) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """Does nothing, because the environment holds no window or file."""
