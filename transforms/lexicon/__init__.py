"""Word translations learnt from a run's own pairs, and the evidence that they give for or against a pair."""
