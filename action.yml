name: bench gate
description: Fails if a change made a kernel slower or wrong. See docs/ci.md.

inputs:
  config:
    description: The suite, such as bench/suite.json
    required: true
  build:
    description: A shell command that builds each side, at its root
    default: ""
  baseline:
    description: A git ref or a folder. The default is the commit that the change is based on
    default: >-
      ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha ||
      github.event.before }}
  options:
    description: More options of `bench gate`, quoted as in a shell
    default: ""

outputs:
  report:
    description: The Markdown file with the verdict, for a comment
    value: ${{ steps.gate.outputs.report }}
  exit-code:
    description: That of `bench gate`. Any but 0 fails the step
    value: ${{ steps.gate.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: version
      shell: bash
      run: echo "key=$("$GITHUB_ACTION_PATH/scripts/install" --key)" >>"$GITHUB_OUTPUT"

    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/bench
        key: ${{ steps.version.outputs.key }}

    - name: Install bench
      shell: bash
      run: |
        "$GITHUB_ACTION_PATH/scripts/install" "$RUNNER_TEMP/bench"
        echo "$RUNNER_TEMP/bench/bin" >>"$GITHUB_PATH"

    # Now, since a cache that is saved when the job ends is lost whenever the gate fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/bench
        key: ${{ steps.version.outputs.key }}

    - id: gate
      name: Gate
      shell: bash
      env:
        GATE_CONFIG: ${{ inputs.config }}
        GATE_BUILD: ${{ inputs.build }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_OPTIONS: ${{ inputs.options }}
      run: |
        baseline=${GATE_BASELINE:?this event has no base commit, so set the input baseline}
        # A checkout holds one commit by default. If the fetch fails, bench says what to do.
        if [[ ! -e $baseline ]] && ! git cat-file -e -- "$baseline" 2>/dev/null; then
          depth=()
          [[ $(git rev-parse --is-shallow-repository) != true ]] || depth=(--depth=1)
          git fetch --quiet "${depth[@]}" -- origin "${baseline#origin/}" &&
            baseline=$(git rev-parse FETCH_HEAD)
        fi

        folder=$(mktemp -d "$RUNNER_TEMP/gate-XXXXXX")
        xargs -r printf '%s\0' <<<"$GATE_OPTIONS" >"$folder/options"
        mapfile -d '' options <"$folder/options"
        [[ -z $GATE_BUILD ]] || options+=(--build "$GATE_BUILD")
        code=0
        bench gate --config "$GATE_CONFIG" --baseline "$baseline" --db "$folder/gate.db" \
          --report "$folder/gate.md" "${options[@]}" 2>&1 | tee "$folder/log" || code=$?

        if [[ ! -f $folder/gate.md ]]; then
          printf '## ❌ The gate could not run\n\n%s\n' "$(tail -n 20 "$folder/log" | sed 's/^/    /')" \
            >"$folder/gate.md"
        fi
        cat "$folder/gate.md" >>"$GITHUB_STEP_SUMMARY"
        printf 'report=%s\nexit-code=%s\n' "$folder/gate.md" "$code" >>"$GITHUB_OUTPUT"
        exit "$code"
