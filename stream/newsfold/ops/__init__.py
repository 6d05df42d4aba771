"""What operators see: metrics, health, logs, the status report and the web page."""
