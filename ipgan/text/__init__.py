"""Words: the fonts that they are set in, and the ribbons, tags and bubbles that carry them."""
