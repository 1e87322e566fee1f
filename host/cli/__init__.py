"""The `litepqc` command: thin wrappers over the Python API."""
