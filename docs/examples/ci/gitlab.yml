# Gates each merge request against its base. Include it from your repository's .gitlab-ci.yml.
bench:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    BENCH_URL: https://github.com/OWNER/bench.git # Where you got bench, and which version.
    BENCH_VERSION: main
  cache:
    key: bench
    paths: [.bench]
    when: always
  script:
    - apt-get update -qq && apt-get install -y -qq git g++ cmake python3-numpy
    - rm -rf .bench-source
    - git clone --quiet --depth 1 --branch "$BENCH_VERSION" "$BENCH_URL" .bench-source
    - .bench-source/scripts/install .bench
    - >
      .bench/bin/bench gate --config bench/suite.json --baseline "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      --build "cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build"
      --threads 1 --report gate.md --report gate.xml
  allow_failure:
    exit_codes: 4 # Inconclusive: shown as a warning, not as a pass.
  artifacts:
    when: always
    paths: [gate.md]
    reports:
      junit: gate.xml
