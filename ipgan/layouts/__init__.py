"""What can be made from a photo."""
