# An example for `cirepro matrix RECIPE --matrix FILE`: every combination of these values.
version: 1
vary:
  - factor: compiler
    values: [gcc, clang]
  - factor: option.no-assertions
    values: ["on", "off"]

# To run the cells elsewhere, name hosts as ssh knows them (`local` is this machine),
#   hosts: [local, gpu-box]
# or send them to Slurm, with at most max_jobs queued:
#   slurm: true
#   partition: gpu
#   constraint: dg2
#   gres: "gpu:1"
#   max_jobs: 8
