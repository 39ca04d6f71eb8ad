# VS Code as a server, which ./dev editor makes in .env-editor/ and drives in a browser.
name: shaderbreak-editor
channels:
  - conda-forge
  - nodefaults
dependencies:
  - code-server=4.114.0
