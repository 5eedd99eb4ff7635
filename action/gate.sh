#!/usr/bin/env bash
# One job's part of a gate that is played in waves. Its folder is $RUNNER_TEMP/gate.
#
#   gate.sh prepare RUNNERS [FILE]   builds once, and does the checks that play no games
#   gate.sh shard I/N TIME           plays one shard
#   gate.sh join [TIME]              takes the shards in; given a time, it also plays what is missing
#
# `prepare` and `join` give the output `status`: passed, failed, or undecided, which asks for another wave.
set -euo pipefail
gate=$RUNNER_TEMP/gate

judge() {
  local code=0 statuses=([0]=passed [1]=failed [3]=undecided)
  plylab resume "$gate" "$@" || code=$?
  [[ $code == [013] ]] || exit "$code"
  # Their games are in the runs now, and need not travel twice.
  rm -rf "$gate"/checks/*/shards
  echo "status=${statuses[code]}" >>"$GITHUB_OUTPUT"
}

case $1 in
  prepare)
    # Under these events the token could write, and the pull request would not be what is checked out.
    if [[ $GITHUB_EVENT_NAME == @(pull_request_target|workflow_run|issue_comment) ]]; then
      echo "::error::run the gate on pull_request, and not on $GITHUB_EVENT_NAME"
      exit 2
    fi
    plylab gate --prepare --out "$gate" ${3:+-- "$3"}
    echo "shards=[$(seq -s , 1 "$2" | sed 's/,$//')]" >>"$GITHUB_OUTPUT"
    judge --threads 0
    ;;
  shard) plylab resume "$gate" --shard "$2" --for "$3" ;;
  join) if [[ -n ${2:-} ]]; then judge --for "$2"; else judge --threads 0; fi ;;
  *) echo "usage: $0 prepare|shard|join ..." >&2 && exit 2 ;;
esac
