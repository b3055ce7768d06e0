"""What the `studio` networks learn to produce: face maps, exaggerated shapes and paint."""
