name: plylab
description: Downloads the release of plylab that this action belongs to, checks its hash, and puts it on the PATH.
inputs:
  repository:
    description: The repository that has the release. By default it is this action's own.
    default: ""
  sha256:
    description: The hash that the archive must have. By default it is taken from the release's SHA256SUMS.
    default: ""
runs:
  using: composite
  steps:
    - run: '"$GITHUB_ACTION_PATH/action/install.sh"'
      shell: bash
      env:
        PLYLAB_REPOSITORY: ${{ inputs.repository || github.action_repository }}
        PLYLAB_SHA256: ${{ inputs.sha256 }}
