# Gates each pull request against its base. Copy to .github/workflows/bench.yml.
name: bench
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with:
          path: head
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - name: Build base and head
        run: |
          base/scripts/bench --version
          head/scripts/bench --version
      - name: Gate
        working-directory: head
        env:
          SHARD: ${{ matrix.shard }}
          SHARDS: ${{ strategy.job-total }}
        run: >
          build/bin/bench gate --baseline ../base/build/bin/bench
          --config configs/suites/smoke.json --shard "$SHARD/$SHARDS"
          --label "$GITHUB_SHA" --db "shard-$SHARD.db" --report gate.md
      - name: Job summary
        if: ${{ !cancelled() }}
        run: cat head/gate.md >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.shard }}
          path: head/shard-*.db
