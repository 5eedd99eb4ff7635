name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The older Ubuntu, so that the binary runs on a cluster's older C library too.
          - { os: ubuntu-22.04, platform: linux-x86_64 }
          - { os: ubuntu-22.04-arm, platform: linux-aarch64 }
          - { os: macos-14, platform: macos-aarch64 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      PACKAGE: plylab-${{ github.ref_name }}-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --release
      - name: The tag is the program's version
        run: test "$(target/release/plylab --version)" = "plylab ${GITHUB_REF_NAME#v}"
      - name: The engine plays here as it does everywhere
        run: target/release/plylab gate configs/gate.toml
      - name: Pack
        run: |
          mkdir -p "$PACKAGE/completions"
          cp -R target/release/plylab README.md LICENSE docs configs suites "$PACKAGE"
          target/release/plylab man > "$PACKAGE/plylab.1"
          for shell in bash zsh fish; do
            target/release/plylab completions "$shell" > "$PACKAGE/completions/plylab.$shell"
          done
          tar czf "$PACKAGE.tar.gz" "$PACKAGE"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: "*.tar.gz"

  publish:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum plylab-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes plylab-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
