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
          # A rebuild of RHEL 8, since a binary needs the C library that it was linked with, or a newer.
          - { os: ubuntu-24.04, container: "almalinux:8", platform: linux-x86_64 }
          - { os: ubuntu-24.04-arm, container: "almalinux:8", platform: linux-aarch64 }
          - { os: macos-26, platform: macos-aarch64 }
          - { os: windows-2025, platform: windows-x86_64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    env:
      PACKAGE: plylab-${{ github.ref_name }}-${{ matrix.platform }}
    steps:
      - name: Install the tools that the container lacks
        if: matrix.container
        run: |
          dnf install --assumeyes binutils gcc git-core gzip tar
          curl --proto '=https' --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >> "$GITHUB_PATH"
      - name: Check files out as they are committed, on Windows too
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --release
      - name: The program starts on RHEL 8
        if: runner.os == 'Linux'
        run: scripts/check_glibc.sh target/release/plylab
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
