"""Files in and out: decoding, colour, formats, and bounded reads and atomic writes."""
