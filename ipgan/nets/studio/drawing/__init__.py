"""Draws a warped `Subject` with a style's pen: every line, and the features, as curves."""
