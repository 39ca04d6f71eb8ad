# Other people's programs, which ./dev apps makes in .env-apps/. Debian has none or old builds.
name: shaderbreak-apps
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ffmpeg=9.0.2=gpl*
  - llama.cpp=9222=cpu*
