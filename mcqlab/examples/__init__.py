"""The model-written example bank, and simulated responses to it."""
