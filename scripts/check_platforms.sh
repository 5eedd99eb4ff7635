#!/usr/bin/env bash
# Type-checks plylab and its tests for Windows and macOS, on Linux, and lints the GitHub workflows.
# Nothing is linked or run. Needs micromamba, and installs the rest under target/platforms.
set -euo pipefail
cd "$(dirname "$0")/.."

# A standard library serves only its own compiler, so all of them come from one source. This is the
# first version after plylab's rust-version for which conda-forge was found to have all three.
version=1.96.0
tools=$PWD/target/platforms/tools-$version
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)

packages=(actionlint "rust=$version" "rust-std-$(uname -m)-unknown-linux-gnu=$version")
# Proc macros run once here, so optimising them would only cost time.
flags=(--config 'profile.dev.package."*".opt-level=0')
for target in "${targets[@]}"; do
  packages+=("rust-std-$target=$version")
  # An override in place of zstd's build script, which would need the platform's C compiler.
  flags+=(--target "$target" --config "target.$target.zstd.rustc-link-lib=[]")
done
if [[ ! -x $tools/bin/rustc ]]; then
  micromamba create --quiet --yes --no-deps --prefix "$tools" --channel conda-forge "${packages[@]}"
fi

"$tools/bin/actionlint" .github/workflows/*.yml
# SQLite's build script compiles nothing when it is told to use the system's library.
PATH=$tools/bin:$PATH RUSTFLAGS='-D warnings' LIBSQLITE3_SYS_USE_PKG_CONFIG=1 \
  CARGO_INCREMENTAL=0 cargo check --locked --all-targets --keep-going --target-dir target/platforms "${flags[@]}"
