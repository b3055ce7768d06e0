"""Alignment, the thin-plate spline, and the guard that keeps it from folding."""
