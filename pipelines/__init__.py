"""The commands, the plan of a build and the engines that run it."""
