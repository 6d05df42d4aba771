"""Kafka's clients, topics, transactions and lag."""
