# The SPIR-V headers of the oldest supported SDK, which ./dev test puts in .env-headers/. The tools
# of environment.yml need newer ones.
name: shaderbreak-headers
channels:
  - conda-forge
  - nodefaults
dependencies:
  - spirv-headers=1.4.341.0
