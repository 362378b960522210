# Gates each pull request against its base. Copy to .github/workflows/bench.yml in your repository.
name: bench
on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Install what the suite's Python workloads import
        run: sudo apt-get update -qq && sudo apt-get install -y -qq python3-numpy
      - uses: OWNER/bench@main # Where you got bench, and which version.
        with:
          config: bench/suite.json
          build: cmake -B build -DCMAKE_BUILD_TYPE=Release && cmake --build build
          options: --threads 1
