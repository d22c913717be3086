"""What is timed. Each job runs on all ranks and returns one row of results."""
