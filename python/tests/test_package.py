"""The installed package is whole, typed and documented."""

import importlib.metadata
import re
import sys
from pathlib import Path

import pytest
from support import ROOT, run

import palestra


def test_the_command_is_the_native_binary_of_the_same_version():
    assert not Path(sys.executable).with_name("palestra").read_bytes().startswith(b"#!")
    assert run("palestra", "--version").stdout.split() == ["palestra", palestra.__version__]
    assert importlib.metadata.version("palestra") == palestra.__version__


def test_the_stubs_match_the_module():
    assert "Success" in run(sys.executable, "-m", "mypy.stubtest", "palestra._native").stdout


def test_a_type_checker_sees_the_types():
    Path("bot.py").write_text("import palestra\npalestra.Game('bloc').play(3)")
    assert 'expected "str"' in run(sys.executable, "-m", "mypy", "bot.py", code=1).stdout


@pytest.mark.parametrize("page", ["python.md", "learning.md"])
def test_the_examples_in_the_manual_run(page):
    Path("results/demo").mkdir(parents=True)
    bots = ["builtin:random"] * 2
    run("palestra", "play", "bloc", *bots, "--log=results/demo/matches.jsonl")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert examples
    for example in examples:
        Path("example.py").write_text(example)
        if "serve(" in example:
            run("palestra", "check", "python3 example.py")
        else:
            run("python3", "example.py")
