"""Fetch lectures from YouTube, NPTEL and MIT OpenCourseWare into a folder that a build reads."""
