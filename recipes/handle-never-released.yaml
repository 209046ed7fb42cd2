# A sampler that is never released. Only the leak check shows it.
# Try it: make miniature && build/cirepro replay recipes/handle-never-released.yaml --source build/miniature --yes
version: 1
profile: intel-llvm
source:
  repository: intel/llvm
  commit: broken # a tag of the miniature
configure:
  tool: configure.py
checks: [leaks]
failures:
  - test: "SYCL :: Leaks/sampler.cpp"
    kind: leak
    signature: "leak: Sampler"
