"""Verdicts as a table or a report."""
