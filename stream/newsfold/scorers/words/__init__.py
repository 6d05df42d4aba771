"""What the tfidf, embedding and title scorers share: vectors of whole words."""
