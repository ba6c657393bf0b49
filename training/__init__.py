"""Train, evaluate and serve translation models. Nothing here needs Beam or Spark."""
