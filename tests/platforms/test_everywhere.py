"""What must work alike on Linux, macOS and Windows."""

import os
import shutil
import unittest

from support import LOG, PATIENT, ROOT, Case, essence, is_alive, press_ctrl_c, until

WAIT_FOR_GO = "note(os.getpid())\n        while not os.path.exists('go'): time.sleep(0.01)"


class Results(Case):
    def test_a_seed_gives_the_matches_and_fingerprints_of_linux_and_windows(self):
        shutil.copytree(ROOT / "tests/fixtures/platforms", self.folder, dirs_exist_ok=True)
        self.palestra("run", "league.toml", "--out", "here")
        here = self.log("here/matches.jsonl")
        self.assertEqual(len(here), 10)
        self.assert_no_forfeit(*here)
        for system in ["linux", "windows"]:
            log = f"{system}/matches.jsonl"
            self.assertEqual(essence(self.log(log)), essence(here))
            self.assertIn("10 matches checked, 0 faults", self.palestra("verify", system))
            self.palestra("report", system)
            self.assertIn("Añá", self.read(f"{system}/report/index.html"))
            (self.folder / log).write_bytes((self.folder / log).read_bytes()[:-20])
            self.assertIn("resuming", self.palestra("run", "league.toml", "--out", system))
            self.assertEqual(essence(self.log(log)), essence(here))

    def test_the_folders_of_the_first_release_verify(self):
        for name in ["games", "swiss", "class"]:
            stored = ROOT / "tests/fixtures/released/stored" / name
            self.assertIn(" 0 faults", self.palestra("verify", stored))

    def test_a_changed_bot_is_refused_and_can_be_redone(self):
        self.bot(start="import helper")
        self.write("helper.py", "")
        self.league()
        self.palestra("run", "t.toml")
        self.write("helper.py", "DEPTH = 2")
        self.assertIn("helper.py", self.palestra("run", "t.toml", code=2))
        self.palestra("run", "t.toml", "--redo", "mine")
        self.assertEqual([len(self.log()), len(self.log("results/t/replaced-1.jsonl"))], [2, 2])

    def test_a_change_during_the_run_is_noticed(self):
        self.bot(start="open('bot.py', 'a').write('#')")
        self.league()
        self.assertIn("changed during the run", self.palestra("run", "t.toml", code=2))

    def test_shards_of_a_built_bot_run_together_and_merge(self):
        self.bot("source.py")
        self.write("make.py", "import shutil; shutil.copy('source.py', 'bot.py')")
        self.league("rounds = 4", 'build = "python3 make.py", command = "python3 bot.py"')
        shards = [self.start("run", "t.toml", "--shard", f"{n}/2", "--out", n) for n in (1, 2)]
        for shard in shards:
            self.finish(shard)
        self.palestra("merge", 1, 2, "--out", "results/t")
        self.assertEqual(len(self.log()), 8)
        self.assert_no_forfeit(*self.log())

    def test_the_other_commands_read_a_results_folder(self):
        self.bot()
        self.league()
        self.palestra("run", "t.toml")
        match = self.log()[0]
        self.assertIn('"matches": 2', self.palestra("ratings", LOG, "--format", "json"))
        self.assertIn("[Result ", self.palestra("export", "results/t", "--format", "pgn"))
        seat = match["bots"].index("mine")
        again = ["--match", match["id"], "--as", seat, "--bot", "python3 bot.py"]
        self.assertIn(match["moves"][0], self.palestra("replay", LOG, "--match", match["id"]))
        self.palestra("replay", LOG, *again)
        sprt = ["bloc", "python3 bot.py", "builtin:random", "--max-matches", 2, *PATIENT]
        self.palestra("sprt", *sprt, "--out", "sprt", code=3)
        self.assertEqual(len(self.log("sprt/matches.jsonl")), 2)

    def test_versions_keep_their_own_code_on_a_ladder(self):
        self.write("parts/deep/style.py", "")
        self.bot()
        self.palestra("add", "ladder/t.toml", "v1", "python3 bot.py", "--game", "musketeers")
        self.bot(turn="send(resign=True)")
        self.palestra("add", "ladder/t.toml", "v2", "python3 bot.py")
        self.palestra("rename", "ladder/t.toml", "v2", "quitter")
        (self.folder / "bot.py").unlink()
        self.palestra("run", "ladder/t.toml", "--out", "results/t")
        losers = {it["bots"][lost["seat"]] for it in self.log() for lost in it["forfeits"]}
        self.assertEqual(losers, {"quitter"})

    def test_tuning_plays_its_deals(self):
        self.bot()
        tune = ["bloc", "python3 bot.py", "--param", "depth=2:1:5", "--deals", 4, *PATIENT]
        self.assertIn("--new-param", self.palestra("tune", *tune, "--opening-plies", 2))

    def test_a_class_without_the_sandbox_gets_its_grades(self):
        self.bot("entries/ana/bot.py")
        self.write("entries/ben/notes.txt", "")
        self.league('submissions = "entries"\nsandbox = false', 'command = "builtin:greedy"')
        self.palestra("run", "t.toml")
        self.assert_no_forfeit(*self.log())
        self.assertIn("ana", self.read("results/t/gradebook.csv"))
        self.assertIn("only notes.txt", self.read("results/t/feedback/ben.txt"))


class Forfeits(Case):
    def test_crash(self):
        self.bot(turn="print('Ωmega', file=sys.stderr); sys.exit(3)")
        self.assert_forfeit(self.play(), "crash", "exited with code 3", "Ωmega")

    def test_timeout(self):
        self.bot(turn="time.sleep(600)")
        match = self.play(flags=["--move-time", "300ms", "--start-time", "2min"])
        self.assert_forfeit(match, "timeout", "within 300ms")

    def test_illegal(self):
        self.bot(turn="send(move='z9')")
        self.assert_forfeit(self.play(), "illegal", "z9")

    def test_malformed(self):
        self.bot(turn="print({'move': 'a1'}, flush=True)")
        self.assert_forfeit(self.play(), "malformed")
        self.bot(turn="print('x' * 3_000_000, flush=True)")
        self.assert_forfeit(self.play(), "malformed", "over 1 MiB")

    def test_resign(self):
        self.bot(turn="send(resign=True)")
        self.assert_forfeit(self.play(), "resign")

    def test_a_flood_of_stderr_is_no_fault(self):
        self.bot(turn="print('x' * 1_000_000, file=sys.stderr); move()")
        self.assert_no_forfeit(self.play())

    def test_a_bot_that_never_stops_printing_runs_out_of_time(self):
        self.bot(turn="while True: print('x' * 999); print('y' * 999, file=sys.stderr)")
        match = self.play(flags=["--move-time", "300ms", "--start-time", "2min"])
        self.assert_forfeit(match, "timeout")


@unittest.skipIf(os.environ.get("PALESTRA_UNMEASURED"), "macOS measures no bot")
class Limits(Case):
    def test_memory(self):
        limit = [*PATIENT, "--memory", "200MiB"]
        self.bot()
        self.assert_no_forfeit(self.play(flags=limit))
        self.bot(turn="hoard = b'x' * 300_000_000; time.sleep(600)")
        self.assert_forfeit(self.play(flags=limit), "memory", "allows 200.0 MiB")

    def test_processes(self):
        self.bot(turn="spawn(); spawn(); spawn(); time.sleep(600)")
        self.league("processes = 3\nrestart = true")
        self.palestra("run", "t.toml")
        for match in self.log():
            self.assert_forfeit(match, "processes", "the 3 that")
        self.assertFalse(any(map(is_alive, self.pids())))
        self.bot(start="spawn(); spawn()")
        self.palestra("run", "t.toml", "--redo", "mine")
        self.assert_no_forfeit(*self.log())


class Processes(Case):
    def test_children_neither_hide_a_death_nor_outlive_their_bot(self):
        self.bot(start="spawn()", turn="sys.exit(1)")
        self.assert_forfeit(self.play(), "crash", "code 1")
        self.bot(start="spawn()")
        self.assert_no_forfeit(self.play())
        self.assertEqual(len(self.pids()), 2)
        until(lambda: not any(map(is_alive, self.pids())))

    def test_a_killed_league_leaves_no_process_and_resumes(self):
        third_start = "globals().setdefault('starts', []).append(0)\n        if len(starts) == 3:"
        hang = "if not os.path.exists('go'): spawn(); note(os.getpid()); time.sleep(600)"
        self.bot(start=f"{third_start}\n            {hang}")
        self.league("rounds = 3")
        league = self.start("run", "t.toml", "--jobs", 1)
        until(lambda: len(self.pids()) == 2)
        self.assertTrue(all(map(is_alive, self.pids())))
        self.assertIn("another run is using", self.palestra("run", "t.toml", code=2))
        league.kill()
        until(lambda: not any(map(is_alive, self.pids())))
        self.assertIn(len(self.log()), [1, 2])

        self.write("go", "")
        self.assertIn("resuming", self.palestra("run", "t.toml"))
        self.palestra("run", "t.toml", "--out", "unbroken")
        self.assertEqual(essence(self.log()), essence(self.log("unbroken/matches.jsonl")))

    def interrupted_league(self):
        self.bot(start=WAIT_FOR_GO)
        self.league("rounds = 50")
        league = self.start("run", "t.toml", "--jobs", 1)
        until(self.pids)
        press_ctrl_c(league)
        self.assertTrue(any("press Ctrl-C again" in line for line in league.stderr))
        return league

    def test_the_first_ctrl_c_lets_the_match_finish(self):
        league = self.interrupted_league()
        self.write("go", "")
        self.finish(league, 130)
        self.assert_no_forfeit(*self.log())
        self.assertLess(len(self.log()), 100)

    def test_the_second_ctrl_c_stops_now_and_nobody_loses(self):
        league = self.interrupted_league()
        press_ctrl_c(league)
        self.finish(league, 130)
        self.assertEqual(self.log(), [])
        until(lambda: not any(map(is_alive, self.pids())))

    def test_ctrl_c_ends_a_single_match(self):
        self.bot(start=WAIT_FOR_GO)
        match = self.start("play", "bloc", "python3 bot.py", "builtin:random", *PATIENT)
        until(self.pids)
        press_ctrl_c(match)
        self.finish(match, 130)
        until(lambda: not any(map(is_alive, self.pids())))


class FirstSteps(Case):
    def test_the_starter_passes_its_check(self):
        self.assertIn("palestra check", self.palestra("new", "python", "."))
        self.assertIn("bloc", self.palestra("check", "python3 bot.py", "--game", "bloc", *PATIENT))

    def test_a_rules_program_plays_and_verifies(self):
        shutil.copy(ROOT / "sample-games/connect-four/rules.py", self.folder)
        game = "rules:python3 rules.py"
        self.bot()
        self.palestra("check-game", game, "--matches", 2)
        self.palestra(
            "play", game, "python3 bot.py", "builtin:random", "--log", "m.jsonl", *PATIENT
        )
        self.assert_no_forfeit(*self.log("m.jsonl"))
        self.assertIn(
            "1 match checked, 0 faults", self.palestra("verify", "m.jsonl", "--rules", game)
        )

    def test_a_rules_program_that_crashes_is_quoted(self):
        self.write("rules.py", "input(); raise SystemExit('no rules yet')")
        output = self.palestra("games", "rules:python3 rules.py", code=2)
        self.assertIn("exited with code 1", output)
        self.assertIn("no rules yet", output)
