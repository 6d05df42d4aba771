# docs/operations.md says what to do about each. The rules take all newsfold series to be of one pipeline.
groups:
  - name: newsfold
    rules:
      - alert: NewsfoldLagGrowing
        expr: >-
          max(newsfold_group_lag_seconds) > 60
          and max(newsfold_group_lag_seconds) > max(newsfold_group_lag_seconds offset 5m)
        for: 5m
        labels: {severity: critical}
        annotations: {summary: Articles wait over a minute and the wait is growing.}

      - alert: NewsfoldNoWorkers
        expr: max(newsfold_group_members) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No worker is in the consumer group.}

      - alert: NewsfoldServerDown
        expr: min by (server) (newsfold_server_up) == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "newsfold cannot use {{ $labels.server }}."}

      - alert: NewsfoldNoInput
        expr: sum(increase(newsfold_input_messages_total[5m])) == 0
        for: 25m
        labels: {severity: warning}
        annotations: {summary: No article has come for half an hour.}

      - alert: NewsfoldRedisFilling
        expr: max(newsfold_redis_used_bytes / (newsfold_redis_max_bytes > 0)) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Redis is over 80% full.}

      # `increase` misses what a new worker counted before its first scrape.
      - alert: NewsfoldDeadLetters
        expr: >-
          sum by (cause) (
            (newsfold_dead_letters_total and on (job, instance) time() - process_start_time_seconds < 15 * 60)
            or increase(newsfold_dead_letters_total[15m])
          ) > 0
        labels: {severity: warning}
        annotations: {summary: "Messages were dead-lettered as {{ $labels.cause }}."}

      - alert: NewsfoldInputDeleted
        expr: max(newsfold_problem{kind="deleted"}) == 1
        labels: {severity: critical}
        annotations: {summary: Kafka deleted input before it was read.}

      - alert: NewsfoldStalled
        expr: max(newsfold_problem{kind="stalled"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: Workers are running and articles are not processed.}

      - alert: NewsfoldOnlyDeadLetters
        expr: max(newsfold_problem{kind="dead_letters"}) == 1
        for: 2m
        labels: {severity: critical}
        annotations: {summary: Every message of an input topic is dead-lettered.}

      # Both periods need enough articles for their shares to mean something.
      - alert: NewsfoldDuplicateShareChanged
        expr: >-
          abs(
            sum(increase(newsfold_articles_total{verdict="duplicate"}[30m]))
              / (sum(increase(newsfold_articles_total[30m])) > 200)
            - sum(increase(newsfold_articles_total{verdict="duplicate"}[6h] offset 30m))
              / (sum(increase(newsfold_articles_total[6h] offset 30m)) > 200)
          ) > 0.2
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The share of duplicates has moved by over 20 points.}

      - alert: NewsfoldLagUnknown
        expr: absent(newsfold_group_members)
        for: 5m
        labels: {severity: warning}
        annotations: {summary: Nothing reports the group's lag.}
