"""What is installed, and what a build needs and lacks."""
