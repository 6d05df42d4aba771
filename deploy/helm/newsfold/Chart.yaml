apiVersion: v2
name: newsfold
description: newsfold's workers and web page, on your own Kafka and Redis
type: application
version: 0.1.0
appVersion: 0.1.0
