"""A guided lesson in six steps, on the embedded survey."""
