"""Choose the training rows of a general corpus that are most like some text, or the best."""
