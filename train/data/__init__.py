"""Readers and preparation of the photos and caricatures that the papers train on."""
