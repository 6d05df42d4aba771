"""`newsfold serve`: the web page and the API. Only this package imports FastAPI."""
