# Gates each merge request against its base. Include it from .gitlab-ci.yml.
bench:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  parallel: 2
  variables:
    GIT_DEPTH: "0"
  script:
    - apt-get update -qq && apt-get install -y -qq git
    - git worktree add /tmp/base "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - /tmp/base/scripts/bench --version
    - >
      scripts/bench gate --baseline /tmp/base/build/bin/bench
      --config configs/suites/smoke.json --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --label "$CI_COMMIT_SHA" --db "shard-$CI_NODE_INDEX.db" --report gate.xml
  allow_failure:
    exit_codes: 4 # Inconclusive: shown as a warning, not as a pass.
  artifacts:
    when: always
    paths: [shard-*.db]
    reports:
      junit: gate.xml
