"""Curves, and drawings made of them, which stay sharp at any size."""
