"""The steps of the plan: each module wires functions of `transforms` to records and work files."""
