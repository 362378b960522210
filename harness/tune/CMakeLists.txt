bench_library(tune LINK bench_analysis bench_config bench_core bench_data bench_diagnose bench_gate
              bench_measure bench_run fmt::fmt)
