# A Python for the Numba and JAX peers: ./dev bench --peer-python PREFIX/bin/python
name: regretta-peers
channels: [conda-forge]
dependencies: [python>=3.11, numpy, scipy, numba, jax]
