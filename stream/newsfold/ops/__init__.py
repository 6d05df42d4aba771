"""What operators see: metrics, logs and the status report."""
