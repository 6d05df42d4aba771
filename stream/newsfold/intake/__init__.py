"""The one way in: from what a crawler wrote to an `Article`, for Kafka messages, files and the library."""
