"""PDF transcripts: the lines of their pages, and which of those are speech."""
