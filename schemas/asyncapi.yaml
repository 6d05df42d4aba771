asyncapi: 3.0.0
info:
  title: newsfold
  version: "1"
  description: >-
    Reads crawled articles and publishes a verdict for each. Consumers must set isolation.level=read_committed.
    The addresses are those of the default name, news.
defaultContentType: application/json

servers:
  local:
    host: 127.0.0.1:19092
    protocol: kafka
    description: The broker of `make up`.

channels:
  raw:
    address: news.raw
    description: The input, with any key or none, on any partition.
    messages:
      article: {$ref: "#/components/messages/article"}
  unique:
    address: news.unique
    description: Every kept article, the related ones included.
    messages:
      verdict: {$ref: "#/components/messages/verdict"}
  related:
    address: news.related
    description: Articles that bring news to a known story.
    messages:
      verdict: {$ref: "#/components/messages/verdict"}
  duplicate:
    address: news.duplicate
    description: Articles that repeat a kept one.
    messages:
      verdict: {$ref: "#/components/messages/verdict"}
  clusters:
    address: news.clusters
    description: Each cluster's state. Compacted.
    messages:
      cluster: {$ref: "#/components/messages/cluster"}
  stories:
    address: news.stories
    description: Each story's state. Compacted.
    messages:
      story: {$ref: "#/components/messages/story"}
  withdrawn:
    address: news.withdrawn
    description: Pages that readers must no longer be shown.
    messages:
      withdrawal: {$ref: "#/components/messages/withdrawal"}
  dead_letter:
    address: news.dead-letter
    description: Input that cannot be an article.
    messages:
      deadLetter: {$ref: "#/components/messages/deadLetter"}

operations:
  readArticles: {action: receive, channel: {$ref: "#/channels/raw"}}
  publishKept: {action: send, channel: {$ref: "#/channels/unique"}}
  publishRelated: {action: send, channel: {$ref: "#/channels/related"}}
  publishDuplicates: {action: send, channel: {$ref: "#/channels/duplicate"}}
  publishClusters: {action: send, channel: {$ref: "#/channels/clusters"}}
  publishStories: {action: send, channel: {$ref: "#/channels/stories"}}
  publishWithdrawals: {action: send, channel: {$ref: "#/channels/withdrawn"}}
  publishDeadLetters: {action: send, channel: {$ref: "#/channels/dead_letter"}}

components:
  messages:
    article:
      payload: {$ref: article.schema.json}
    verdict:
      payload: {$ref: verdict.schema.json}
      headers:
        type: object
        required: [verdict]
        properties:
          verdict: {enum: [unique, related, duplicate]}
      bindings:
        kafka:
          key: {type: string, description: The story_id.}
    cluster:
      payload: {$ref: cluster.schema.json}
      bindings:
        kafka:
          key: {type: string, description: The cluster_id.}
    story:
      payload: {$ref: story.schema.json}
      bindings:
        kafka:
          key: {type: string, description: The story_id.}
    withdrawal:
      payload: {$ref: withdrawal.schema.json}
      bindings:
        kafka:
          key: {type: string, description: The event_id.}
    deadLetter:
      summary: The original key and bytes.
      contentType: application/octet-stream
      headers: {$ref: dead-letter-headers.schema.json}
