"""The habits of Windows and its users."""

import json
import os
import shutil
import subprocess
import sys
import threading
import unittest
from pathlib import Path

from support import BINARY, IS_WINDOWS, Case

# This runs a command in a console with the code page of DOS, and prints what is on the screen.
SHOW_SCREEN = """
import ctypes, json, msvcrt, os, subprocess, sys
kernel = ctypes.windll.kernel32
assert kernel.SetConsoleOutputCP(437)
screen = os.open("CONOUT$", os.O_RDWR)
subprocess.run(sys.argv[1:], stdout=screen, check=True)
text, length = ctypes.create_unicode_buffer(1001), ctypes.c_ulong()
handle = msvcrt.get_osfhandle(screen)
assert kernel.ReadConsoleOutputCharacterW(handle, text, 1000, 0, ctypes.byref(length))
print(json.dumps(text.value))
"""


@unittest.skipUnless(IS_WINDOWS, "needs Windows")
class Windows(Case):
    def batch_file(self, name, command):
        return self.write(name, f"@echo off\n{command}\n")

    def test_paths_keep_their_backslashes_and_spaces(self):
        path = self.bot(r"my bots\new\bot.py")
        relative = r"python 'my bots\new\bot.py'"
        for command in [f'python "{path}"', f"python {path}", str(path), relative]:
            match = self.play(command)
            self.assert_no_forfeit(match)
            self.assertEqual(match["bots"][0], "new")

    def test_a_program_needs_no_ending_and_is_still_fingerprinted(self):
        shutil.copy(BINARY, self.folder / "bot.exe")
        self.assert_no_forfeit(self.play(r".\bot.exe bot random"))
        self.league(bot='command = "./bot bot random"')
        self.palestra("run", "t.toml")
        self.assert_no_forfeit(*self.log())
        with open(self.folder / "bot.exe", "ab") as program:
            program.write(b"\0")
        self.assertIn("bot.exe", self.palestra("run", "t.toml", code=2))

    def test_batch_files_run_and_their_scripts_count_as_code(self):
        self.bot(r"code\bot.py")
        self.batch_file("go.cmd", r"python code\bot.py")
        self.assert_no_forfeit(self.play(r".\go.cmd"))
        self.batch_file("run.bat", r'python "%~dp0code\bot.py"')
        self.batch_file("OLD.BAT", r"python code\bot.py")
        for depth, command in enumerate([r".\run", r".\OLD.BAT", 'cmd /c "python code/bot.py"']):
            shutil.rmtree(self.folder / "results", ignore_errors=True)
            self.league(bot=f"command = '{command}'")
            self.palestra("run", "t.toml")
            self.assert_no_forfeit(*self.log())
            self.assertNotIn("cmd.exe", (self.folder / "results/t/league.json").read_text())
            self.bot(r"code\bot.py", start=f"depth = {depth}")
            self.assertIn("code/bot.py", self.palestra("run", "t.toml", code=2))

    def test_what_cmd_cannot_start_is_no_forfeit(self):
        self.batch_file(r"a%OS%b\run.bat", "exit")
        self.batch_file("run.bat", "exit")
        for words, cause in [('"a%OS%b/run.bat"', "variable"), (r'"./run", "a\nb"', "arguments")]:
            self.league(bot=f"command = [{words}]")
            self.assertIn(cause, self.palestra("run", "t.toml", code=2))

    def test_two_programs_of_one_name_are_refused(self):
        self.write("bot", "MZ")
        self.write("bot.exe", "MZ")
        self.assertIn("out of date", self.palestra("check", "./bot", code=2))

    def test_pathext_orders_the_programs_on_path(self):
        self.batch_file(r"tools\mine.bat", "exit /b 7")
        self.batch_file(r"tools\mine.cmd", "exit /b 8")
        self.env["PATH"] += f";{self.folder / 'tools'}"
        for endings, code in [(".EXE;.BAT;.CMD", 7), (".VBS;.CMD;.BAT", 8)]:
            self.env["PATHEXT"] = endings
            self.assert_forfeit(self.play("mine"), "crash", f"code {code}")

    def test_python3_skips_the_stores_stub_and_falls_back_on_py(self):
        self.bot()
        stub = self.batch_file(r"WindowsApps\python3.bat", "exit /b 9009")
        launcher = self.batch_file(r"launcher\py.bat", f'"{sys.executable}" %*')
        for folder in [Path(sys.executable).parent, launcher.parent]:
            self.env["PATH"] = f"{stub.parent};{folder}"
            self.assert_no_forfeit(self.play())
        self.env["PATH"] = str(stub.parent)
        self.assertIn("cannot find `python3`", self.palestra("check", "python3 bot.py", code=2))
        self.batch_file(stub, f'"{sys.executable}" %*')
        self.assert_no_forfeit(self.play())

    def test_a_file_that_windows_cannot_run_is_explained(self):
        self.write("bot.sh", "#!/bin/sh")
        self.assertIn("not a Windows program", self.palestra("check", "./bot.sh", code=2))

    def test_a_native_crash_is_named(self):
        self.bot(turn="import ctypes; ctypes.windll.kernel32.ExitProcess(-0x3FFFFFFB)")
        self.assert_forfeit(self.play(), "crash", "0xC0000005 (access violation)")

    def test_the_steps_that_new_prints_work_in_cmd(self):
        output = self.palestra("new", "python", "my bot")
        enter, check = [line.strip() for line in output.splitlines() if line.startswith("  ")][:2]
        self.assertEqual([enter, check], ['cd "my bot"', 'palestra check "python3 bot.py"'])
        steps = self.batch_file("steps.bat", f"{enter}\n{check} --game bloc --move-time 2min")
        ran = subprocess.run(
            [steps], cwd=self.folder, env=self.env, capture_output=True, check=False
        )
        self.assertEqual(ran.returncode, 0, ran)
        self.assertIn(b"bloc", ran.stdout)

    def test_single_quotes_in_cmd_are_explained(self):
        self.assertIn("double quotes", self.palestra("check", "'python3", "bot.py'", code=2))

    def test_a_console_that_is_not_utf8_shows_any_name(self):
        ran = subprocess.run(
            [sys.executable, "-c", SHOW_SCREEN, BINARY, "new", "python", "Łódź"],
            cwd=self.folder,
            capture_output=True,
            check=False,
            creationflags=subprocess.CREATE_NO_WINDOW,
        )
        self.assertIn("cd Łódź", json.loads(ran.stdout or '""'), ran.stderr)

    def test_device_names_are_refused(self):
        self.league(bot='command = "builtin:greedy"')
        for arguments in [("new", "python", "con"), ("run", "t.toml", "--out", r"a\NUL.d")]:
            self.assertIn("Windows reserves the name", self.palestra(*arguments, code=2))

    def test_a_file_that_another_program_holds_is_waited_for_and_then_named(self):
        self.league(bot='command = "builtin:greedy"')
        self.palestra("run", "t.toml")
        before = sorted(os.listdir(self.folder / "results/t"))
        with open(self.folder / "results/t/league.json") as held:
            self.league("rounds = 2", 'command = "builtin:greedy"')
            output = self.palestra("run", "t.toml", code=2)
            self.assertRegex(output, "league.json: .*open in another program")
            self.assertEqual(sorted(os.listdir(self.folder / "results/t")), before)
            threading.Timer(1.5, held.close).start()
            self.palestra("run", "t.toml")
        self.assertEqual(len(self.log()), 4)

    def test_the_sandbox_and_slurm_are_refused(self):
        self.bot(r"entries\ana\bot.py")
        self.league('submissions = "entries"', 'command = "builtin:greedy"')
        self.assertRegex(self.palestra("run", "t.toml", code=2), "needs Linux.*sandbox = false")
        self.assertFalse((self.folder / "results/t/matches.jsonl").exists())
        self.assertIn("Slurm needs Linux", self.palestra("run", "t.toml", "--slurm", 2, code=2))
