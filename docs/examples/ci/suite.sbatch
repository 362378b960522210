#!/usr/bin/env bash
# Runs one shard of a suite in each task of a Slurm array, with bench on the PATH:
#   job=$(sbatch --parsable --array=1-4 suite.sbatch SUITE.json LABEL)
#   sbatch --dependency="afterany:$job" --wrap "bench merge shard-$job-*.db --db bench.db"
# Add --gpus=1 for CUDA cases.
#SBATCH --job-name=bench
#SBATCH --exclusive
set -euo pipefail

# A database each: SQLite's locks cannot be trusted on a network file system.
exec bench run --config "$1" --label "$2" \
  --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
  --db "shard-$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID.db"
