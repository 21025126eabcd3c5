#!/usr/bin/env bash
# Open MPI's mpirun, kept to shared memory and loopback. It allows more ranks than cores, runs as
# root in a container, and turns a hang into a failure.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
exec mpirun --oversubscribe --bind-to none --timeout 240 \
  --mca pml ob1 --mca btl self,vader --mca btl_vader_single_copy_mechanism none \
  --mca mpi_yield_when_idle 1 --mca oob_tcp_if_include lo "$@"
