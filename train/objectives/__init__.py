"""The objectives of the two papers."""
