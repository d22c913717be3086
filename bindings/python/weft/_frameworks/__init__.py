"""PyTorch, JAX and Numba. Each module is imported when a call first needs it."""
