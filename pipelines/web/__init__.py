"""What the review and demo pages share: a guarded Flask application, its server, and their common script and style."""
