"""Where the index lives: in memory or in Redis, behind one small protocol."""
