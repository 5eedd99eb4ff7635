# Puts a gate's result on its pull request. It alone has a token that can write, so it checks out
# nothing of the engine's, and reads the gate's artifact only as text.
name: Gate comment

on: workflow_call

jobs:
  comment:
    if: github.event.pull_request || github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/checkout@v7
        with:
          repository: ${{ job.workflow_repository }}
          ref: ${{ job.workflow_sha }}
          persist-credentials: false
      # Without it, the comment says that the gate broke off.
      - uses: actions/download-artifact@v8
        continue-on-error: true
        with:
          name: plylab-gate
          path: ${{ runner.temp }}/gate
          run-id: ${{ github.event.workflow_run.id || github.run_id }}
          github-token: ${{ github.event.workflow_run && github.token || '' }}
      - run: action/comment.sh "$COMMIT" "$RUNNER_TEMP/gate/gate.md"
        env:
          COMMIT: ${{ github.event.workflow_run.head_sha || github.event.pull_request.head.sha }}
          PULL_NUMBER: ${{ github.event.pull_request.number }}
          GH_TOKEN: ${{ github.token }}
