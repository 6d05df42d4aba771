"""Cleaning and analysis of an article's text. Pure: no client and no clock."""
