"""Files of articles: reading them, judging them in one run, and writing the results."""
