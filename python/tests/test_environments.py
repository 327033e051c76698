"""The PettingZoo environments and the vector environment play as `Game` does."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test
from support import SETUPS, deal, each_setup

from palestra import IllegalMove
from palestra.pettingzoo import env as make_env
from palestra.vector import VectorEnv


def rewards(scores):
    return [np.sign(np.subtract(own, scores)).sum() / (len(scores) - 1) for own in scores]


def vector(setup, size):
    name, players, options = SETUPS[setup]
    return VectorEnv(name, size, players, options)


# PettingZoo gives this advice on empty boards and on the masks of finished games.
@pytest.mark.filterwarnings("ignore:.*numpy array is all zeros")
@each_setup
def test_pettingzoos_own_tests_pass(setup):
    api_test(make_env(*SETUPS[setup]), num_cycles=1000)
    seed_test(lambda: make_env(*SETUPS[setup]))


@each_setup
def test_pettingzoo_plays_the_deal_of_the_seed(setup):
    env, game, final = make_env(*SETUPS[setup]), deal(setup, 7), {}
    env.reset(seed=np.int64(7))
    for agent in env.agent_iter():
        observed, reward, terminated, _, _ = env.last()
        if terminated:
            final[agent] = reward
            env.step(None)
            continue
        assert (agent, reward) == (f"player_{game.to_move}", 0)
        assert np.array_equal(observed["observation"], game.observation(game.to_move))
        assert observed["action_mask"].nonzero()[0].tolist() == sorted(game.legal_actions())
        assert not any(env.observe(it)["action_mask"].any() for it in env.agents if it != agent)
        action = np.int64(game.legal_actions()[0])
        game.play(game.move_of(action))
        env.step(action)
    assert [final[agent] for agent in env.possible_agents] == pytest.approx(rewards(game.scores))


def test_a_seed_decides_the_later_deals_too():
    env, deals = make_env("evasion"), []
    for seed in [1, None, None, 1, None, None]:
        env.reset(seed=seed)
        deals.append(env.unwrapped.game)
    assert deals[:3] == deals[3:] and len(set(deals)) == 3


def test_pettingzoo_renders_and_refuses_what_is_wrong():
    env = make_env("musketeers", render_mode="ansi")
    env.reset()
    with pytest.raises(IllegalMove, match="action 4"):
        env.step(4)
    with pytest.raises(TypeError, match="player_0 is to move"):
        env.step(None)
    with pytest.raises(ValueError, match="no agent"):
        env.observe("player_2")
    with pytest.raises(ValueError, match="render_mode"):
        make_env("bloc", render_mode="rgb_array")
    assert env.render() == str(deal("musketeers", 0))


@each_setup
def test_a_batch_plays_as_single_games_do(setup):
    env, finished = vector(setup, 5), 0
    now = env.reset(seed=1)
    while finished < 10:
        games, actions = [env.game(index) for index in range(5)], env.random_actions()
        # The arrays of one step must outlast the next.
        after = env.step(actions)
        for index, game in enumerate(games):
            assert now.seats[index] == game.to_move
            assert np.array_equal(now.observations[index], game.observation(game.to_move))
            assert now.masks[index].nonzero()[0].tolist() == sorted(game.legal_actions())
            game.play(game.move_of(actions[index]))
            assert after.done[index] == (game.to_move is None) == (game != env.game(index))
            expected = rewards(game.scores or [0] * game.players)
            assert after.rewards[index].tolist() == pytest.approx(expected)
        now, finished = after, finished + after.done.sum()


def test_a_batch_repeats_itself_for_a_seed_in_any_thread():
    def history(seed):
        env = vector("evasion", 8)
        env.reset(seed)
        for _ in range(100):
            env.step(env.random_actions())
        return [env.game(index) for index in range(8)]

    with ThreadPoolExecutor(3) as pool:
        first, again, other = pool.map(history, [1, 1, 2])
    assert first == again and len({*first, *other}) == 16


def test_random_actions_are_equally_likely():
    env = vector("musketeers", 8000)
    legal = env.reset(seed=1).masks[0]
    counts = np.bincount(env.random_actions(), minlength=env.num_actions)
    assert counts[legal].tolist() == pytest.approx([1000] * 8, abs=120)


def test_a_wrong_step_changes_no_game():
    env = vector("musketeers", 2)
    good = env.random_actions()[0]
    for actions, error, text in [
        ([good, 4], IllegalMove, "game 1, action 4"),
        ([good, -1], IllegalMove, "no such action"),
        ([good, good + 2**32], IllegalMove, "no such action"),
        ([good], ValueError, "shape"),
        ([good, 0.5], TypeError, "integers"),
    ]:
        with pytest.raises(error, match=text):
            env.step(actions)
        assert env.game(0) == env.game(1) == deal("musketeers", 0)
    with pytest.raises(IndexError):
        env.game(2)
    for size in [0, -1, 10**9]:
        with pytest.raises(ValueError, match="1 to 65536"):
            vector("bloc", size)
