# cirepro's settings. To change them, copy this file to ~/.config/cirepro/config.yaml.
version: 1

# Commits on these branches are built without asking.
trust:
  - repository: intel/llvm
    branches: [sycl]
  - repository: KhronosGroup/SYCL-CTS
    branches: [main]

# For --container. Without it: podman if it is installed, else docker.
container_engine: docker
