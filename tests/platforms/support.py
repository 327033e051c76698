"""Runs the binary that the variable PALESTRA names, in a temporary folder, with Python bots."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BINARY = str(Path(os.environ["PALESTRA"]).resolve())
IS_WINDOWS = sys.platform == "win32"
PATIENT = ["--move-time", "2min", "--start-time", "2min"]
LOG = "results/t/matches.jsonl"

BOT = """
import json, os, subprocess, sys, time

def note(pid):
    with open(f"pid-{{pid}}", "w"):
        pass

def spawn():
    note(subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"]).pid)

def send(**reply):
    print(json.dumps(reply), flush=True)

def move():
    send(move=message["legal"][0])

for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        {start}
        send(ready=True)
    elif message["type"] == "turn":
        {turn}
"""

# A console's Ctrl-C can be sent only by a process that has joined that console.
SEND_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
assert kernel.SetConsoleCtrlHandler(None, True) and kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def is_alive(pid):
    if not IS_WINDOWS:
        state = subprocess.run(
            ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, check=False
        ).stdout
        return state.strip()[:1] not in (b"", b"Z")
    kernel, synchronize = ctypes.windll.kernel32, 0x100000
    handle = kernel.OpenProcess(synchronize, False, pid)
    is_running = bool(handle) and kernel.WaitForSingleObject(handle, 0) != 0
    kernel.CloseHandle(handle)
    return is_running


def press_ctrl_c(process):
    if IS_WINDOWS:
        subprocess.run([sys.executable, "-c", SEND_CTRL_C, str(process.pid)], check=True)
    else:
        process.send_signal(signal.SIGINT)


def essence(log):
    """Returns what must not depend on where or how a league was played, in order of id."""
    fields = "id game deal seed bots bot_seeds fingerprints moves scores ranks forfeits"
    return sorted([match[field] for field in fields.split()] for match in log)


class Case(unittest.TestCase):
    def setUp(self):
        top = tempfile.mkdtemp()
        self.addCleanup(shutil.rmtree, top, ignore_errors=True)
        self.folder = Path(top).resolve() / "Zoë O'Brien"
        self.folder.mkdir()
        unset = ("PYTHONUNBUFFERED", "PYTHONIOENCODING", "PYTHONUTF8", "RUST_LOG")
        self.env = {name: value for name, value in os.environ.items() if name not in unset}
        folders = [Path(BINARY).parent, Path(sys.executable).parent, os.environ["PATH"]]
        self.env["PATH"] = os.pathsep.join(map(str, folders))

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def log(self, name=LOG):
        return [json.loads(line) for line in self.read(name).splitlines()]

    def bot(self, name="bot.py", start="pass", turn="move()"):
        return self.write(name, BOT.format(start=start, turn=turn))

    def league(self, settings="", bot='command = "python3 bot.py"'):
        """Writes t.toml, in which `bot` is called `mine` and meets `random`."""
        self.write(
            "t.toml",
            f"""seed = "1"
            move_time = "2min"
            start_time = "2min"
            {settings}
            games = [{{ game = "bloc", options = {{ rows = 3, columns = 3 }} }}]
            bots = [{{ name = "mine", {bot} }}, {{ command = "builtin:random" }}]""",
        )

    def start(self, *arguments):
        """Starts the binary, with a console of its own on Windows."""
        process = subprocess.Popen(
            [BINARY, *map(str, arguments)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            creationflags=subprocess.CREATE_NO_WINDOW if IS_WINDOWS else 0,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process, code=0):
        """Checks the exit code, and returns stdout followed by stderr."""
        output = "".join(process.communicate(timeout=240))
        self.assertEqual(process.returncode, code, output)
        return output

    def palestra(self, *arguments, code=0):
        return self.finish(self.start(*arguments), code)

    def play(self, command="python3 bot.py", flags=PATIENT):
        """Plays one match against `random`, and returns its record."""
        small = ["--set", "rows=3", "--set", "columns=3", "--seed", "1", "--json"]
        output = self.palestra("play", "bloc", command, "builtin:random", *small, *flags)
        return json.loads(output.splitlines()[0])

    def pids(self):
        """Lists the processes that bots have noted."""
        return [int(path.name[4:]) for path in self.folder.glob("pid-*")]

    def assert_forfeit(self, match, kind, *words):
        [forfeit] = match["forfeits"]
        self.assertEqual(
            (match["bots"][forfeit["seat"]] != "random", forfeit["kind"]), (True, kind), forfeit
        )
        for word in words:
            self.assertIn(word, forfeit["detail"])

    def assert_no_forfeit(self, *matches):
        self.assertTrue(matches)
        self.assertEqual([match["forfeits"] for match in matches], [[]] * len(matches))
