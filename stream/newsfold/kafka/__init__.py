"""The worker and everything else that speaks to Kafka."""
