#!/usr/bin/env bash
# Builds plylab for Windows, on Debian, and uses it under Wine. Arguments choose among the checks.
# Needs micromamba and Debian's wine64, gcc-mingw-w64-x86-64-win32, git, make and procps. It keeps
# all else under target/wine. The git and the make that plylab calls are Linux's, behind a bridge.
set -euo pipefail
cd "$(dirname "$0")/.."

all_checks=(signature first_test external kill project)
root=$PWD
home=$root/target/wine
bin=$home/bin
work=$home/work
wine=/usr/lib/wine/wine64
wineserver=/usr/lib/wine/wineserver
gcc=x86_64-w64-mingw32-gcc

export WINEPREFIX=$home/prefix WINEPATH=Z:$bin WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml=
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Runs plylab, which must exit with the first argument. Its output is left in `out` and `err`.
plylab() {
  local expected=$1 status=0
  shift
  echo "plylab $*"
  "$wine" "$bin/plylab.exe" "$@" </dev/null >"$work/out" 2>"$work/err" || status=$?
  [[ $status == "$expected" ]] || fail "exit code $status, not $expected: $(cat "$work"/{err,out})"
}

holds() {
  grep -qE -- "$2" "$1" || fail "$1 lacks /$2/: $(cat "$1")"
}

wait_until() {
  local deadline=$((SECONDS + 120))
  until "$@"; do
    ((SECONDS < deadline)) || fail "waited in vain for: $*"
    sleep 0.5
  done
}

build() {
  local version target=x86_64-pc-windows-gnu
  version=$(rustc --version | cut -d' ' -f2)
  # The standard library is compiled here, so that the compiler need not come from rustup.
  local source=$home/rust-src-$version
  if [[ ! -d $source ]]; then
    micromamba create --quiet --yes --no-deps --prefix "$source" --channel conda-forge "rust-src=$version"
  fi
  RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source/lib/rustlib/src/rust/library \
    cargo build --locked -Zbuild-std --target "$target" --target-dir "$home"
  mkdir -p "$bin"
  cp "$home/$target/debug/plylab.exe" "$bin"
  "$gcc" -shared -o "$bin/bcryptprimitives.dll" scripts/wine/bcryptprimitives.c
  "$gcc" -o "$bin/engine.exe" scripts/wine/engine.c
  for tool in git make; do
    "$gcc" -DTOOL="\"$tool\"" -o "$bin/$tool.exe" scripts/wine/bridge.c
  done
}

# The engine searches as it does on Linux.
check_signature() {
  plylab 0 gate "Z:$root/configs/gate.toml" --check signature
}

# The README's first command.
check_first_test() {
  plylab 0 test --config "Z:$root/configs/first-test.toml" --seed 1
  holds "$work/out" '^Accepted'
  holds results/runs/*/report.html Accepted
}

# Another program plays under a clock. Its path has a space and backslashes, and lacks `.exe`.
check_external() {
  mkdir 'my engines'
  cp "$bin/engine.exe" 'my engines'
  cat >match.toml <<'END'
command = "match"
engine = [["textbook"], '"cmd=my engines\engine"']
END
  plylab 0 match --config match.toml --tc 0.5+0.01 --time-margin 60000 --games 2 --threads 1 --json
  holds "$work/out" '"games": 2,'
  holds "$work/out" '"faults": \[\]'
}

# A top-level field of the JSON in `out`.
field() {
  sed -n "s/^  \"$1\": \(.*\),\$/\1/p" "$work/out" | grep . || fail "no $1 in $(cat "$work/out")"
}

has_more_games_than() {
  [[ -f run/run.sqlite ]] && plylab 0 report run --json >/dev/null && (($(field games) > $1))
}

has_stray() {
  pgrep -f "engine stray of-$$" >/dev/null
}

has_no_stray() {
  ! has_stray
}

# Starts plylab, and signals it once it has stored more games in `run`.
stop_in_play() {
  local signal=$1 expected=$2 games_before=$3 status=0
  shift 3
  echo "plylab $*, until SIG$signal"
  "$wine" "$bin/plylab.exe" "$@" </dev/null >log 2>&1 &
  local player=$!
  wait_until has_more_games_than "$games_before"
  has_stray || fail "the engine has started no process of its own"
  plylab 2 resume run
  holds "$work/err" 'another plylab is already playing'
  kill -s "$signal" "$player"
  wait "$player" 2>/dev/null || status=$?
  [[ $status == "$expected" ]] || fail "exit code $status, not $expected: $(cat log)"
  wait_until has_no_stray
  plylab 0 report run --json
}

# Neither a kill nor Ctrl-C leaves a process behind, or changes the run's games.
check_kill() {
  local engine=(cmd=engine arg=with-stray "arg=of-$$") games digest
  local match=(match --engine "${engine[@]}" --engine textbook --nodes 300 --seed 1 --threads 1)
  stop_in_play KILL 137 0 "${match[@]}" --games 10000 --out run
  stop_in_play INT 130 "$(field games)" resume run --threads 1
  holds log 'plylab resume run'
  games=$(field games)
  digest=$(field digest)
  plylab 0 "${match[@]}" --games "$games" --json
  holds "$work/out" "$digest"
}

# `init` and `try`, for an engine in a folder that needs quotes.
check_project() {
  git init --quiet --initial-branch main
  mkdir 'my src'
  cp "$root/scripts/wine/engine.c" "$root/scripts/wine/Makefile" 'my src'
  git add .
  git -c user.name=Author -c user.email=author@localhost commit --quiet --message 'An engine'
  plylab 0 init
  holds plylab.toml 'build=make -C \\?"my src\\?" -j4 EXE=plylab-engine'
  holds plylab.toml '"cmd=my src/plylab-engine"'
  [[ $(grep -c '^trying' "$work/err") == 1 ]] || fail "init tried more: $(cat "$work/err")"
  plylab 0 init
  holds "$work/out" '^Wrote Z:'

  sed -i '/^sprt/,$d' plylab.toml
  printf '%s\n' 'sprt = [0, 100]' '[[stage]]' 'name = "short"' 'nodes = 500' >>plylab.toml
  sed -i 's/leaf=static/leaf=quiescence/' 'my src/engine.c'
  plylab 0 try --seed 1
  holds "$work/out" '^Accepted at short'
}

checks=("${@:-${all_checks[@]}}")
for check in "${checks[@]}"; do
  [[ " ${all_checks[*]} " == *" $check "* ]] || fail "no check \"$check\"; there are ${all_checks[*]}"
done
build
rm -rf "$work" "$WINEPREFIX"/drive_c/users/*/{.cache,.local}
mkdir -p "$work" "$WINEPREFIX"
# The server is this prefix's own. While it stays, only plylab can have ended an engine.
"$wineserver" --persistent
trap '"$wineserver" --kill' EXIT
"$wine" wineboot >"$work/wineboot.log" 2>&1
for check in "${checks[@]}"; do
  mkdir "$work/$check"
  cd "$work/$check"
  "check_$check"
done
echo "${#checks[@]} passed, 0 failed"
