"""An analysis, in words and as files."""
