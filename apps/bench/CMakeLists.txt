add_library(bench_everything INTERFACE)
target_link_libraries(bench_everything INTERFACE
  bench_config
  bench_measure
  bench_reports
  bench_store
  bench_workloads)
