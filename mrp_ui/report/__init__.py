"""An analysis of a user's survey, in words and as files."""
