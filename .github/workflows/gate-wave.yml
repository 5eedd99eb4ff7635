# One wave of gate.yml: each runner plays a shard, and one more joins them.
name: Gate wave

on:
  workflow_call:
    inputs:
      shards: { type: string, required: true }
      runners: { type: number, required: true }
      packages: { type: string, required: true }
      time: { type: string, required: true }
      is-last: { type: boolean, default: false }
    outputs:
      status:
        description: Whether the gate has passed, has failed or is undecided.
        value: ${{ jobs.join.outputs.status }}

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-24.04
    timeout-minutes: 340
    # A runner that is lost costs only its games.
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(inputs.shards) }}
    steps:
      # A runner builds the engines again if they were built for a newer processor than its own.
      - &engine
        uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          lfs: true
          persist-credentials: false
      - &action
        uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: .plylab
          persist-credentials: false
      - &install
        uses: ./.plylab
        with:
          repository: ${{ job.workflow_repository }}
      - &packages
        if: inputs.packages
        run: sudo apt-get update -q && xargs sudo apt-get install -qy <<<"$PACKAGES"
        env:
          PACKAGES: ${{ inputs.packages }}
      - &gate
        uses: actions/download-artifact@v8
        with:
          name: plylab-gate
          path: ${{ runner.temp }}/gate
      - run: .plylab/action/gate.sh shard "$SHARD" "$TIME"
        env:
          SHARD: ${{ matrix.shard }}/${{ inputs.runners }}
          TIME: ${{ inputs.time }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: plylab-shard-${{ inputs.time }}-${{ matrix.shard }}
          path: ${{ runner.temp }}/gate/checks/*/shards/*/run.sqlite
          overwrite: true
          retention-days: 1

  join:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 340
    outputs:
      status: ${{ steps.gate.outputs.status }}
    steps:
      - *engine
      - *action
      - *install
      - *packages
      - *gate
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          pattern: plylab-shard-${{ inputs.time }}-*
          merge-multiple: true
          path: ${{ runner.temp }}/gate/checks
      - id: gate
        run: .plylab/action/gate.sh join "$TIME"
        env:
          TIME: ${{ inputs.is-last && inputs.time || '' }}
      - uses: actions/upload-artifact@v7
        with:
          name: plylab-gate
          path: ${{ runner.temp }}/gate
          overwrite: true
