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
          # An older Debian, so that the binary runs on a cluster's older C library too.
          - { os: ubuntu-24.04, container: "rust:1.95-bookworm", platform: linux-x86_64 }
          - { os: ubuntu-24.04-arm, container: "rust:1.95-bookworm", platform: linux-aarch64 }
          - { os: macos-26, platform: macos-aarch64 }
          - { os: windows-2025, platform: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    env:
      PACKAGE: plylab-${{ github.ref_name }}-${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --release
      - name: The tag is the program's version
        run: test "$(target/release/plylab --version)" = "plylab ${GITHUB_REF_NAME#v}"
      - name: The engine plays here as it does everywhere
        run: target/release/plylab gate configs/gate.toml
      - name: Pack
        run: |
          mkdir -p "$PACKAGE/completions"
          cp -R "target/release/plylab${{ matrix.suffix }}" README.md CHANGELOG.md LICENSE docs results configs suites "$PACKAGE"
          target/release/plylab man > "$PACKAGE/plylab.1"
          for shell in bash zsh fish; do
            target/release/plylab completions "$shell" > "$PACKAGE/completions/plylab.$shell"
          done
          tar czf "$PACKAGE.tar.gz" "$PACKAGE"
      - uses: actions/upload-artifact@v7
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
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum plylab-*.tar.gz > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes plylab-*.tar.gz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
