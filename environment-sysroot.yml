# The oldest C library that the packages load on, which ./dev makes in .env-sysroot/.
name: shaderbreak-sysroot
channels:
  - conda-forge
  - nodefaults
dependencies:
  - sysroot_linux-64=2.28
