#!/bin/sh
# One shard of a hunt for each task of a Slurm job array, into DIR/shard-N. The array must have no
# gaps. Submitting the same line again resumes the shards that were cut off.
#
# usage: sbatch --array=0-15 --cpus-per-task=8 scripts/hunt.sbatch DIR HUNT_OPTION...
#
# Give --seed and --time among the options. SPVMORPH names the program, if it is not on PATH.
#SBATCH --job-name=spvmorph
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu
folder=${1:?give the folder for the shards}
shift
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN))
exec "${SPVMORPH:-spvmorph}" hunt "$@" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" --out "$folder/shard-$shard"
