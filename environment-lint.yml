# The Python linters that ./dev lint makes in .env-lint/ when they are not on PATH.
name: shaderbreak-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - ruff=0.16.9
  - mypy=2.3.0
