"""Builds and measures the weights. Installed, this package is `ipgan.train`."""
