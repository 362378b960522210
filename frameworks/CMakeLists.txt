bench_add_folders()
