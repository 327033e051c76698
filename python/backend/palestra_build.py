"""The build backend: maturin's, with the `palestra` binary added to the wheel.

Maturin builds either a module or a binary. So the binary is built here, and handed to maturin as a
script in the wheel's data folder. That folder exists only during a build, so that calling maturin
directly fails, and cannot make a wheel that lacks the command.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import maturin

Settings = Mapping[str, Any] | None

# Maturin would warn that pip does not use it, which is not true here.
os.environ["MATURIN_NO_MISSING_BUILD_BACKEND_WARNING"] = "1"


@contextlib.contextmanager
def _data_folder() -> Iterator[Path]:
    if not shutil.which("cargo"):
        sys.exit("Building Palestra needs Rust, from https://rustup.rs. A wheel needs no Rust.")
    folder = Path(maturin.get_config()["data"])
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def _profile(settings: Settings) -> str:
    """Returns the Cargo profile with which maturin builds the module."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--profile", default=maturin.get_config()["profile"])
    return str(parser.parse_known_args(maturin.get_maturin_pep517_args(settings))[0].profile)


def _add_binary(data_folder: Path, settings: Settings) -> None:
    command = ["cargo", "build", "--profile", _profile(settings), "--locked", "--bin", "palestra"]
    command += ["--message-format", "json-render-diagnostics"]
    messages = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    [binary] = filter(None, (json.loads(message).get("executable") for message in messages))
    (data_folder / "scripts").mkdir(exist_ok=True)
    shutil.copy(binary, data_folder / "scripts")


def build_wheel(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    # With no value, this flag picks the oldest manylinux that fits. Without it, there is none.
    flags = ["--compatibility", *maturin.get_maturin_pep517_args(config_settings)]
    with _data_folder() as folder:
        _add_binary(folder, config_settings)
        return maturin.build_wheel(
            wheel_directory, {"maturin.build-args": flags}, metadata_directory
        )


def build_editable(
    wheel_directory: str, config_settings: Settings = None, metadata_directory: str | None = None
) -> str:
    with _data_folder() as folder:
        _add_binary(folder, config_settings)
        return maturin.build_editable(wheel_directory, config_settings, metadata_directory)


def build_sdist(sdist_directory: str, config_settings: Settings = None) -> str:
    with _data_folder():
        return maturin.build_sdist(sdist_directory, config_settings)
