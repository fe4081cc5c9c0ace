name: blitbob
description: Runs blitbob scenes against their goldens, and keeps the reports of those that fail
inputs:
  scenes:
    description: Scene files and folders, one a line; empty for none
    default: .
  options:
    description: More options for `blitbob test`, such as --deny-orphans
    default: ""
  check:
    description: Executables, disks or scenes for `blitbob check`, one a line
    default: ""
  check-options:
    description: More options for `blitbob check`, such as --target a500
    default: ""
  artifact:
    description: The name under which the reports and the JUnit file are kept
    default: blitbob
runs:
  using: composite
  steps:
    - name: Install blitbob
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        REPOSITORY: ${{ github.action_repository }}
        RELEASE: ${{ github.action_ref }}
      run: '"$GITHUB_ACTION_PATH/.github/scripts/install"'
    - name: Run the scenes
      if: ${{ inputs.scenes != '' }}
      shell: bash
      env:
        SCENES: ${{ inputs.scenes }}
        OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/.github/scripts/run-scenes"'
    - name: Check the programs
      if: ${{ !cancelled() && inputs.check != '' }}
      shell: bash
      env:
        FILES: ${{ inputs.check }}
        OPTIONS: ${{ inputs.check-options }}
      run: '"$GITHUB_ACTION_PATH/.github/scripts/check-programs"'
    - name: Keep the reports
      if: always()
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.artifact }}
        path: blitbob-out
