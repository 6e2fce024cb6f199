name: tfsift
description: Check Terraform and OpenTofu code, and annotate the pull request.
branding:
  icon: filter
  color: purple

inputs:
  paths:
    description: Files and directories to check, one to a line.
    default: .
  fail-on:
    description: The least severity that fails the step (error, warning, notice or never). By default, as in tfsift.toml.
  base:
    description: A branch to review the change against. Only what the change affects is then checked.
  fetch:
    description: Whether to fetch and cache remote modules and providers' schemas. It needs terraform or tofu.
    default: "false"
  sarif:
    description: A file to write the findings to, as SARIF.
  args:
    description: More arguments for `tfsift check`, one to a line.
  version:
    description: The release to use. By default, the version of this action.
  releases-url:
    description: Where vVERSION/tfsift-TARGET.tar.gz is. By default, the releases of this action's repository.
  sha256:
    description: The checksum that the archive must have. By default, the one that was released with it.
  token:
    description: The token with which git fetches the base branch.
    default: ${{ github.token }}

runs:
  using: composite
  steps:
    - name: Install tfsift
      id: install
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/release/action" install'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_RELEASES_URL: ${{ inputs.releases-url }}
        INPUT_SHA256: ${{ inputs.sha256 }}
        INPUT_VERSION: ${{ inputs.version }}

    - name: Fetch the base branch
      if: inputs.base != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/release/action" base'
      env:
        INPUT_BASE: ${{ inputs.base }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Restore modules and schemas
      id: restore
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/tfsift-cache
        key: ${{ steps.install.outputs.cache-key }}-${{ hashFiles('**/*.tf', '**/*.tf.json', '**/*.tofu', '**/*.hcl') }}
        restore-keys: ${{ steps.install.outputs.cache-key }}-

    - name: Fetch modules and schemas
      if: inputs.fetch == 'true' && steps.restore.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/release/action" fetch'
      env:
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_PATHS: ${{ inputs.paths }}

    # Before the check, so that a finding does not cost the cache.
    - name: Save modules and schemas
      if: inputs.fetch == 'true' && steps.restore.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/tfsift-cache
        key: ${{ steps.restore.outputs.cache-primary-key }}

    - name: Check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/release/action" check'
      env:
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_BASE: ${{ inputs.base }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_SARIF: ${{ inputs.sarif }}
