# An event that is released once too often. The test has its own leak check.
# Try it: make miniature && build/cirepro replay recipes/event-released-twice.yaml --source build/miniature --yes
version: 1
profile: intel-llvm
source:
  repository: intel/llvm
  commit: broken # a tag of the miniature
configure:
  tool: configure.py
failures:
  - test: "SYCL :: Leaks/barrier_event.cpp"
    kind: leak
    signature: "leak: Event -"
