"""Design-space sweeps: a grid of configurations through simulation and synthesis."""
