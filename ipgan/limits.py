"""The most that the library, CLI, app and API accept."""

MAX_BYTES = 256_000_000
"""The size of one photo's file."""

MAX_PIXELS = 256_000_000
"""Width times height of one photo."""

MAX_SIDE = 65_535
"""Width or height of one photo."""

WORKING_PIXELS = 66_000_000
"""A photo with more pixels than this is read at half size, or refused if WebP or AVIF."""

MAX_FACES = 200
"""Faces in one photo."""

MAX_BATCH = 1000
"""Photos in one batch."""

MAX_PEOPLE = 12
"""People in one group."""

MAX_PAGE_PIXELS = 36_000_000
"""Width times height of one page. A4 at 600 dpi just fits."""

MAX_FONT_BYTES = 50_000_000
"""The size of a font's file."""
