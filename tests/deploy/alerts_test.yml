# Each alert, where it must fire and where it must not.
rule_files: [../../deploy/prometheus/alerts.yml]
evaluation_interval: 1m

tests:
  - name: lag that grows, and then shrinks
    interval: 1m
    input_series:
      - {series: 'newsfold_group_lag_seconds{partition="0"}', values: 0x9 60+60x19 1140-60x15}
      - {series: 'newsfold_group_lag_seconds{partition="1"}', values: 0+1x45}
    alert_rule_test:
      - {alertname: NewsfoldLagGrowing, eval_time: 9m}
      - alertname: NewsfoldLagGrowing
        eval_time: 18m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Articles wait over a minute and the wait is growing.}
      - {alertname: NewsfoldLagGrowing, eval_time: 38m}

  - name: a restart, then no workers, then no page
    interval: 1m
    input_series:
      - {series: newsfold_group_members, values: 2 0 2 2 0 0 0 0 stale}
    alert_rule_test:
      - {alertname: NewsfoldNoWorkers, eval_time: 1m}
      - alertname: NewsfoldNoWorkers
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No worker is in the consumer group.}
      - {alertname: NewsfoldLagUnknown, eval_time: 7m}
      - alertname: NewsfoldLagUnknown
        eval_time: 14m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Nothing reports the group's lag.}

  - name: one worker cannot use Redis
    interval: 1m
    input_series:
      - {series: 'newsfold_server_up{server="redis", instance="a"}', values: 1 0 0 0}
      - {series: 'newsfold_server_up{server="redis", instance="b"}', values: 1 1 1 1}
      - {series: 'newsfold_server_up{server="kafka", instance="a"}', values: 1 1 1 0}
    alert_rule_test:
      - alertname: NewsfoldServerDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, server: redis}
            exp_annotations: {summary: newsfold cannot use redis.}

  - name: one idle partition, and then all
    interval: 1m
    input_series:
      - {series: 'newsfold_input_messages_total{partition="0"}', values: 7x80}
      - {series: 'newsfold_input_messages_total{partition="1"}', values: 0+1x40 40x39}
    alert_rule_test:
      - {alertname: NewsfoldNoInput, eval_time: 60m}
      - alertname: NewsfoldNoInput
        eval_time: 72m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: No article has come for half an hour.}

  - name: Redis without a limit, then with room, then nearly full
    interval: 1m
    input_series:
      - {series: newsfold_redis_used_bytes, values: 79x19 81x9}
      - {series: newsfold_redis_max_bytes, values: 0x9 100x19}
    alert_rule_test:
      - {alertname: NewsfoldRedisFilling, eval_time: 9m}
      - {alertname: NewsfoldRedisFilling, eval_time: 19m}
      - alertname: NewsfoldRedisFilling
        eval_time: 26m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: Redis is over 80% full.}

  - name: one dead letter, and later a restart
    interval: 1m
    input_series:
      - {series: 'newsfold_dead_letters_total{cause="not_json"}', values: 0x4 1x19 0x9}
      - {series: 'newsfold_dead_letters_total{cause="no_text"}', values: 0x34}
    alert_rule_test:
      - alertname: NewsfoldDeadLetters
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, cause: not_json}
            exp_annotations: {summary: Messages were dead-lettered as not_json.}
      - {alertname: NewsfoldDeadLetters, eval_time: 28m}

  - name: a worker dead-letters before its first scrape
    interval: 1m
    input_series:
      - {series: 'newsfold_dead_letters_total{cause="no_text", instance="new"}', values: _x5 3x29}
      - {series: 'process_start_time_seconds{instance="new"}', values: _x5 290x29}
    alert_rule_test:
      - alertname: NewsfoldDeadLetters
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: warning, cause: no_text}
            exp_annotations: {summary: Messages were dead-lettered as no_text.}
      - {alertname: NewsfoldDeadLetters, eval_time: 22m}

  - name: duplicates go from 30% to 80%
    interval: 1m
    input_series:
      - {series: 'newsfold_articles_total{verdict="unique"}', values: 0+70x120 8420+20x59}
      - {series: 'newsfold_articles_total{verdict="duplicate"}', values: 0+30x120 3680+80x59}
    alert_rule_test:
      - {alertname: NewsfoldDuplicateShareChanged, eval_time: 120m}
      - alertname: NewsfoldDuplicateShareChanged
        eval_time: 150m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The share of duplicates has moved by over 20 points.}

  - name: a quiet night has too few articles to judge
    interval: 1m
    input_series:
      - {series: 'newsfold_articles_total{verdict="unique"}', values: 0+70x120 8400x59}
      - {series: 'newsfold_articles_total{verdict="duplicate"}', values: 0+30x120 3601+1x59}
    alert_rule_test:
      - {alertname: NewsfoldDuplicateShareChanged, eval_time: 170m}

  - name: status names a problem
    interval: 1m
    input_series:
      - {series: 'newsfold_problem{kind="deleted"}', values: 0x4 1x5}
      - {series: 'newsfold_problem{kind="stalled"}', values: 0 1 0 0 0 1x5}
      - {series: 'newsfold_problem{kind="dead_letters"}', values: 0 1 0 0 0 1x5}
    alert_rule_test:
      - {alertname: NewsfoldInputDeleted, eval_time: 4m}
      - {alertname: NewsfoldStalled, eval_time: 1m}
      - {alertname: NewsfoldOnlyDeadLetters, eval_time: 1m}
      - alertname: NewsfoldInputDeleted
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Kafka deleted input before it was read.}
      - alertname: NewsfoldStalled
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Workers are running and articles are not processed.}
      - alertname: NewsfoldOnlyDeadLetters
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: Every message of an input topic is dead-lettered.}
