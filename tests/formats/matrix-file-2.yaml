version: 1
vary:
  - factor: compiler
    values: [gcc, clang]
  - factor: env.SYCL_X
    values: ["1"]
hosts: [local]
max_jobs: 1
