name: refactorscore review
description: Says what a change did to C, C++ and Java code, and fails on real decay.
inputs:
  ref:
    description: What to compare with. By default the target of the pull request, or the start of the push.
    default: ""
  path:
    description: The folder to review.
    default: .
  fail:
    description: Whether decay fails the job. With "false" the review only advises.
    default: "true"
outputs:
  passed:
    description: '"true" or "false".'
    value: ${{ steps.review.outputs.passed }}
  markdown:
    description: The path of a file that holds the review as a pull-request comment.
    value: ${{ steps.review.outputs.markdown }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - id: install
      name: Install refactorscore
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # -I keeps a venv.py or pip.py in the checkout from being run.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/refactorscore"
        programs=$RUNNER_TEMP/refactorscore/bin
        [ -d "$programs" ] || programs=$RUNNER_TEMP/refactorscore/Scripts
        "$programs/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"
        echo "program=$programs/refactorscore" >>"$GITHUB_OUTPUT"
    - id: review
      name: Review the change
      shell: bash
      env:
        PROGRAM: ${{ steps.install.outputs.program }}
        REF: ${{ inputs.ref }}
        FOLDER: ${{ inputs.path }}
        FAIL: ${{ inputs.fail }}
        START: ${{ github.event.merge_group.base_sha || github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: |
        if [ "$(git -C "$FOLDER" rev-parse --is-shallow-repository)" = true ] && [ -z "$REF" ]; then
          echo "::error::The review needs history. Give actions/checkout the input 'fetch-depth: 0'."
          exit 2
        fi
        if [ -n "$REF" ]; then
          ref=$REF
        elif [ -n "$GITHUB_BASE_REF" ]; then
          ref=origin/$GITHUB_BASE_REF
        elif git -C "$FOLDER" cat-file -e "$START^{commit}" 2>/dev/null; then
          ref=$START
        else
          # A new or rewritten branch has no earlier commit of its own.
          ref=origin/$DEFAULT_BRANCH
        fi
        status=0
        "$PROGRAM" review --format github -- "$ref" "$FOLDER" || status=$?
        [ "$status" -le 1 ] || exit "$status"
        # The second run answers from the cache.
        markdown=$(mktemp "$RUNNER_TEMP/review-XXXXXX")
        "$PROGRAM" review --format markdown -- "$ref" "$FOLDER" >"$markdown" || [ $? = 1 ]
        cat "$markdown" >>"$GITHUB_STEP_SUMMARY"
        echo "markdown=$markdown" >>"$GITHUB_OUTPUT"
        if [ "$status" = 0 ]; then passed=true; else passed=false; fi
        echo "passed=$passed" >>"$GITHUB_OUTPUT"
        [ "$passed" = true ] || [ "$FAIL" = false ]
