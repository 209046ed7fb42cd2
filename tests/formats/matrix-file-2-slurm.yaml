version: 1
vary:
  - factor: option.no-assertions
    values: ["on", "off"]
slurm: true
partition: gpu
constraint: dg2
gres: "gpu:1"
remote_cirepro: /opt/cirepro/bin/cirepro
max_jobs: 8
