"""The data, stages and objective that build the shipped `studio` model."""
