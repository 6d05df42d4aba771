"""Why an article got its verdict, and what every scorer makes of a pair."""
