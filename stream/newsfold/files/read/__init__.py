"""From a file in any format to its articles."""
