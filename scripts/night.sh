#!/usr/bin/env bash
# Plays a night's configs one after another, and leaves one summary.
#
#   nohup scripts/night.sh results/runs/friday a.toml b.toml -- --for 2h &
#
# Each config names its `command`, or is a test. Flags after -- go to every run. The runs and
# summary.txt are kept in the first argument. Given the same line again, it skips what is finished
# and goes on with the rest. It exits with 1 if any config was refused or broke off.
set -uo pipefail
plylab=${PLYLAB:-plylab}

refuse() {
  echo "$1" >&2
  exit 2
}

(($# >= 2)) || refuse "usage: $0 FOLDER CONFIG... [-- FLAG...]"
folder=$1
shift
configs=()
while (($#)) && [[ $1 != -- ]]; do
  [[ -f $1 ]] || refuse "there is no config $1"
  configs+=("$1")
  shift
done
((${#configs[@]})) || refuse "name at least one config"
flags=("${@:2}")
twice=$(for config in "${configs[@]}"; do basename "$config" .toml; done | sort | uniq -d)
[[ -z $twice ]] || refuse "two configs are named $twice, and would share a run's folder"
mkdir -p "$folder" || exit 2
summary=$folder/summary.txt

command_of() {
  local named
  named=$(sed -nE "s/^[^#a-zA-Z]*command[[:space:]]*=[[:space:]]*[\"']([a-z]+).*/\1/p" "$1")
  echo "${named:-test}"
}

# Of the flags, those that `resume` takes and that leave the run's caps as they are.
machine_flags() {
  machines=()
  while (($#)); do
    case $1 in
      --threads | --worker | --slurm | --srun | --worker-timeout) machines+=("$1" "${2-}") && shift ;;
      --threads=* | --worker=* | --slurm=* | --srun=* | --worker-timeout=* | --affinity) machines+=("$1") ;;
    esac
    shift
  done
}

play() {
  local config=$1 run=$2
  if [[ -f $run/run.sqlite ]]; then
    cmp -s "$config" "$run.config" || refuse "$config has changed since $run began; use another folder"
    exec "$plylab" resume "$run" ${machines[@]+"${machines[@]}"}
  fi
  cp "$config" "$run.config"
  exec "$plylab" "$(command_of "$config")" --config "$config" --out "$run" ${flags[@]+"${flags[@]}"}
}

machine_flags "${@:2}"
exit_code=0
playing=
trap 'exit_code=130; [[ -z $playing ]] || kill "$playing"' INT TERM
: >"$summary"
for config in "${configs[@]}"; do
  run=$folder/$(basename "$config" .toml)
  echo "playing $config; its progress is in $run.log" >&2
  echo "== $config" >>"$summary"
  # In the background, because a shell handles a signal only between its commands.
  play "$config" "$run" >>"$summary" 2>"$run.log" &
  playing=$!
  wait "$playing"
  code=$?
  playing=
  wait
  if [[ $code != [013] ]]; then
    ((exit_code == 130)) || exit_code=1
    { echo "It did not finish (exit $code):" && tail -n 3 "$run.log"; } >>"$summary"
  fi
  echo >>"$summary"
  ((exit_code != 130)) || break
done
"$plylab" history "$folder" >>"$summary"
cat "$summary"
exit "$exit_code"
