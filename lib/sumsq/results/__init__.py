"""What the summaries return: numbers that can be asked for by name, and that display as a table."""
