name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    strategy:
      matrix:
        # An older Ubuntu, so that the program also starts with an older C library.
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - run: rustup default 1.95
      - run: .github/scripts/package "blitbob-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.os }}
          path: blitbob-*.tar.gz
  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes blitbob-*.tar.gz
        env:
          GH_TOKEN: ${{ github.token }}
