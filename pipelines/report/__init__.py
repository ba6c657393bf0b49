"""`report.html`: each shard is summarised as it is written, and publishing makes one page of the summaries."""
