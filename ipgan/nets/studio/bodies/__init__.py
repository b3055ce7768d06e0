"""Whole bodies: their files, their paints, and how one is fitted to a head."""
