# A folder here is a workload, or code that several share. Its files register themselves.
bench_library(workloads REGISTERS OPTIMISED SUBFOLDERS
  LINK bench_core bench_cpu bench_data $<TARGET_NAME_IF_EXISTS:bench_cuda>)
