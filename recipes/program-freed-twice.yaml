# A program that is freed once for each device of a context.
# Try it: make miniature && build/cirepro replay recipes/program-freed-twice.yaml --source build/miniature --yes
version: 1
profile: intel-llvm
source:
  repository: intel/llvm
  commit: broken # a tag of the miniature
configure:
  tool: configure.py
device:
  backend: opencl
  type: cpu
emulate_devices: 2
failures:
  - test: "SYCL :: Program/two_devices.cpp"
    kind: crash
    signature: "crash: double free"
