"""From a photo, its mesh and the reader's maps to a `Subject`, and the maps that paint needs."""
