"""What a scheduler does between builds and trainings: check, publish, promote, back-translate and prune."""
