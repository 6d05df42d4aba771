apiVersion: v2
name: newsfold
description: newsfold's workers and web page, on your own Kafka and Redis
type: application
version: 0.3.0
appVersion: 0.3.0
