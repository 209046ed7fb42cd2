# cirepro's settings. To change them, copy this file to ~/.config/cirepro/config.yaml.
version: 1

# Commits on these branches are built without asking.
trust:
  - repository: intel/llvm
    branches: [sycl]

# For --container. Without it: podman if it is installed, else docker.
# container_engine: docker

# Builds and tests get only a short list of your variables. They get these too, even in a sandbox,
# which then shows the directories that they name.
# variables: [LM_LICENSE_FILE]
