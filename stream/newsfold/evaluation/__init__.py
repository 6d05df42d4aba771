"""Measures scorers against labels, and fits the learned one."""
