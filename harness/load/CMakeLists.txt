bench_library(load LINK bench_config bench_core bench_define bench_data bench_measure bench_plugin bench_python
              nlohmann_json::nlohmann_json)
