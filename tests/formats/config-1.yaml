version: 1
trust:
  - repository: intel/llvm
    branches: [sycl]
container_engine: docker
