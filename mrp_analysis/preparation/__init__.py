"""A user's files and choices, to the tables that a fit takes."""
