"""Files of articles: reading them, and writing their verdicts."""
