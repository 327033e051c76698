# Tests main and every pull request on Linux, macOS and Windows. A tag such as v1.2.0 also makes a release.
name: CI

on:
  push:
    branches: [main]
    tags: [v*]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - if: runner.os == 'Linux'
        run: cargo fmt --all --check
      - run: cargo clippy --locked -- -D warnings
      - run: cargo build --locked
      - if: runner.os == 'Linux'
        run: cargo test --locked
      - if: runner.os != 'Linux'
        run: cargo test --locked --package palestra-games
      - if: runner.os == 'macOS'
        run: |
          cargo test --locked --test cli -- league:: faults:: resume:: released::
          echo PALESTRA_UNMEASURED=1 >>"$GITHUB_ENV"
      - run: python -m unittest discover --start-directory tests/platforms
        env:
          PALESTRA: target/debug/palestra${{ runner.os == 'Windows' && '.exe' || '' }}

  build:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    strategy:
      matrix:
        # A Linux build runs on its own version of glibc and on later ones, so these are the oldest.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build and try the wheel
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m pip install dist/*.whl
          python -c 'import palestra; assert palestra.Game("bloc").legal()'
          test "$(palestra --version)" = "palestra ${GITHUB_REF_NAME#v}"
      - name: Build the binary
        env:
          # With this, the binary needs no Visual C++ runtime.
          CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
        run: |
          cargo build --locked --profile dist
          name=palestra-$GITHUB_REF_NAME-$(rustc --print host-tuple)
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$name.zip" LICENSE ./target/dist/palestra.exe
          else
            tar -czf "dist/$name.tar.gz" LICENSE -C target/dist palestra
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
