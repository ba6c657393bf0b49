"""Limits on input. Each lies far above what real lectures and corpora need."""

MEGABYTE = 1 << 20

# A ten-hour lecture with word timings is about 5 MB.
TRACK_BYTES = 64 * MEGABYTE
# PDFs and workbooks are opened whole, and carry pictures.
WHOLE_FILE_BYTES = 1024 * MEGABYTE
# One line, record or translation unit of a bitext.
LINE_BYTES = MEGABYTE
# Their names are all held in memory.
ARCHIVE_FILES = 2_000_000
# Text shrinks about fivefold and verbose XML about thirtyfold. Small files may shrink by any amount.
EXPANSION_RATIO = 200
EXPANSION_FREE_BYTES = 64 * MEGABYTE
# Of one PDF. A book of a whole course has about a thousand, and a page takes a core a few seconds.
OCR_PAGES = 5000
OCR_SECONDS = 600
# A larger page than A3 is rendered less finely.
OCR_PIXELS = 18_000_000
