"""An article beside the one that it was compared with, as the web page and the file report both show it."""
