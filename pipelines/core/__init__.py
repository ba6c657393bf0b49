"""What every plan is made of: the kinds of step, their records and their work files."""
