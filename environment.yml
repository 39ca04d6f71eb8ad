# The Vulkan SDK that ./dev makes in .env/ when the system has none that is new enough.
name: shaderbreak
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libvulkan-headers=1.4.341.0
  - libvulkan-loader=1.4.341.0
  - spirv-headers=1.4.350.0
  - spirv-tools=2026.2
  - glslang=16.6.0
  - mesa-lavapipe=26.2.3
  - vulkan-validation-layers=1.4.341.0
