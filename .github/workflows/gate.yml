# For an engine's repository to call; docs/ci.md says how.
name: Gate

on:
  workflow_call:
    inputs:
      file:
        description: The gate's file. Without one, the gate is that of plylab.toml.
        type: string
        default: ""
      runners:
        description: How many runners play at once.
        type: number
        default: 20
      packages:
        description: Ubuntu packages that the engine needs, with spaces between them.
        type: string
        default: ""

# A new push to a pull request ends the run for the old one.
concurrency:
  group: plylab-${{ github.workflow }}-${{ inputs.file }}-${{ github.event.pull_request.number || github.run_id }}
  cancel-in-progress: true

jobs:
  prepare:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
    outputs:
      status: ${{ steps.gate.outputs.status }}
      shards: ${{ steps.gate.outputs.shards }}
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          lfs: true
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          path: .plylab
          persist-credentials: false
      - uses: ./.plylab
        with:
          repository: ${{ job.workflow_repository }}
      - if: inputs.packages
        run: sudo apt-get update -q && xargs sudo apt-get install -qy <<<"$PACKAGES"
        env:
          PACKAGES: ${{ inputs.packages }}
      - id: gate
        run: .plylab/action/gate.sh prepare "$RUNNERS" "$FILE"
        env:
          RUNNERS: ${{ inputs.runners }}
          FILE: ${{ inputs.file }}
      - uses: actions/upload-artifact@v7
        with:
          name: plylab-gate
          path: ${{ runner.temp }}/gate
          overwrite: true

  # Most changes are decided early, so the first waves are short.
  wave-1:
    needs: prepare
    if: needs.prepare.outputs.status == 'undecided'
    uses: ./.github/workflows/gate-wave.yml
    permissions:
      contents: read
    with:
      shards: ${{ needs.prepare.outputs.shards }}
      runners: ${{ inputs.runners }}
      packages: ${{ inputs.packages }}
      time: 2m
  wave-2:
    needs: [prepare, wave-1]
    if: needs.wave-1.outputs.status == 'undecided'
    uses: ./.github/workflows/gate-wave.yml
    permissions:
      contents: read
    with:
      shards: ${{ needs.prepare.outputs.shards }}
      runners: ${{ inputs.runners }}
      packages: ${{ inputs.packages }}
      time: 10m
  wave-3:
    needs: [prepare, wave-2]
    if: needs.wave-2.outputs.status == 'undecided'
    uses: ./.github/workflows/gate-wave.yml
    permissions:
      contents: read
    with:
      shards: ${{ needs.prepare.outputs.shards }}
      runners: ${{ inputs.runners }}
      packages: ${{ inputs.packages }}
      time: 30m
  wave-4:
    needs: [prepare, wave-3]
    if: needs.wave-3.outputs.status == 'undecided'
    uses: ./.github/workflows/gate-wave.yml
    permissions:
      contents: read
    with:
      shards: ${{ needs.prepare.outputs.shards }}
      runners: ${{ inputs.runners }}
      packages: ${{ inputs.packages }}
      time: 5h
      is-last: true

  verdict:
    needs: [prepare, wave-1, wave-2, wave-3, wave-4]
    # A required check that is skipped counts as passed.
    if: always()
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions: {}
    steps:
      - name: The gate has passed
        run: test "$PASSED" = true
        env:
          PASSED: ${{ contains(needs.*.outputs.status, 'passed') }}

  # The token of a fork's pull request cannot write, so that takes a workflow of its own.
  comment:
    needs: verdict
    if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository }}
    uses: ./.github/workflows/gate-comment.yml
    permissions:
      contents: read
      pull-requests: write
