"""From a portrait and its settings to a picture: shape, paint, warp and overlays."""
