name: Scenes
on: [push, pull_request]
permissions:
  contents: read
jobs:
  scenes:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - uses: ./
        with:
          scenes: fixtures/scenes
          options: --deny-orphans
          artifact: ${{ matrix.os }}
