# Nothing in this folder includes anything from outside it.
bench_add_folders()
