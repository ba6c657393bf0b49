"""Train and evaluate translation models. Nothing here needs Beam or Spark."""
