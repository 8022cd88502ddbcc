# promtool test rules config/prometheus/alerts.test.yaml
# Each case compares all firing alerts, a minute before its own is due and then on time.
rule_files: [alerts.yaml]
evaluation_interval: 1m

tests:
  - name: age alerts once for all gateways, and spares held rows and paused queues
    interval: 1m
    input_series:
      - &up { series: 'up{job="forebay"}', values: 1x60 }
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="payments", cause="fault", instance="a"}'
        values: 0+60x10
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="payments", cause="fault", instance="b"}'
        values: 0+60x10
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="held", cause="held"}'
        values: 0+60x10
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="paused", cause="fault"}'
        values: 0+60x10
      - series: 'forebay_outbox_paused{job="forebay", queue="paused"}'
        values: 1x10
      - series: 'forebay_outbox_paused{job="forebay", queue="payments"}'
        values: 0x10
    promql_expr_test:
      - { expr: &firing 'sum without (alertstate) (ALERTS{alertstate="firing"})', eval_time: 2m, exp_samples: [] }
      - expr: *firing
        eval_time: 3m
        exp_samples:
          - { labels: '{alertname="ForebayOutboxBehind", severity="warning", queue="payments"}', value: 1 }
    alert_rule_test:
      - alertname: ForebayOutboxBehind
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: warning, queue: payments }
            exp_annotations:
              summary: Jobs for payments have waited 3m 0s in the outbox.
              runbook: docs/runbook.md#forebayoutboxbehind

  - name: a quarter of an hour pages, even for a paused queue
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="payments", cause="fault"}'
        values: 0+60x20
      - series: 'forebay_outbox_paused{job="forebay", queue="payments"}'
        values: 1x20
    promql_expr_test:
      - { expr: *firing, eval_time: 16m, exp_samples: [] }
      - expr: *firing
        eval_time: 17m
        exp_samples:
          - { labels: '{alertname="ForebayOutboxFarBehind", severity="critical", queue="payments"}', value: 1 }

  - name: one refused job pages, and deferred jobs do not
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_jobs_total{job="forebay", queue="payments", status="failed"}'
        values: 0x4 1x5
      - series: 'forebay_jobs_total{job="forebay", queue="payments", status="deferred"}'
        values: 0+100x10
    promql_expr_test:
      - { expr: *firing, eval_time: 4m, exp_samples: [] }
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="ForebayRefusingJobs", severity="critical", queue="payments"}', value: 1 }

  - name: the last gateway to go pages
    interval: 1m
    input_series:
      - series: 'up{job="forebay", instance="a"}'
        values: 0x10
      - series: 'up{job="forebay", instance="b"}'
        values: 1x4 0x5
    promql_expr_test:
      - { expr: *firing, eval_time: 6m, exp_samples: [] }
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="ForebayDown", severity="critical"}', value: 1 }

  - name: lasting overload
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_refusals_total{job="forebay", code="overloaded"}'
        values: 1x4 10+10x5
      - series: 'forebay_refusals_total{job="forebay", code="not_found"}'
        values: 0+100x10
    promql_expr_test:
      - { expr: *firing, eval_time: 6m, exp_samples: [] }
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="ForebayOverloaded", severity="critical"}', value: 1 }

  - name: a stall on the one gateway that drains
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_stalled{job="forebay", queue="payments", instance="a"}'
        values: 0x4 1x90
      - series: 'forebay_outbox_stalled{job="forebay", queue="payments", instance="b"}'
        values: 0x95
    promql_expr_test:
      - { expr: *firing, eval_time: 9m, exp_samples: [] }
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="ForebayReplayStalled", severity="critical", queue="payments"}', value: 1 }

  - name: one gateway loses Postgres
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_postgres_up{job="forebay", instance="a"}'
        values: 1x4 0x90
      - series: 'forebay_postgres_up{job="forebay", instance="b"}'
        values: 1x95
    promql_expr_test:
      - { expr: *firing, eval_time: 6m, exp_samples: [] }
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="ForebayPostgresDown", severity="critical"}', value: 1 }

  - name: one gateway's disk fails
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_disk_up{job="forebay", instance="a"}'
        values: 1x4 0x10
      - series: 'forebay_disk_up{job="forebay", instance="b"}'
        values: 1x15
    promql_expr_test:
      - { expr: *firing, eval_time: 5m, exp_samples: [] }
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="ForebayDiskDown", severity="critical", instance="a"}', value: 1 }

  - name: a disk that is mostly taken or fills fast warns, long before it is full
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_disk_used_bytes{job="forebay", instance="fast"}'
        values: 0+30x40
      - series: 'forebay_disk_used_bytes{job="forebay", instance="slow"}'
        values: 597+1x40
      - series: 'forebay_disk_used_bytes{job="forebay", instance="steady"}'
        values: 500x40
      - { series: 'forebay_disk_limit_bytes{job="forebay", instance="fast"}', values: 1000x40 }
      - { series: 'forebay_disk_limit_bytes{job="forebay", instance="slow"}', values: 1000x40 }
      - { series: 'forebay_disk_limit_bytes{job="forebay", instance="steady"}', values: 1000x40 }
      - { series: 'forebay_disk_full{job="forebay", instance="fast"}', values: 0x33 1x6 }
    promql_expr_test:
      - { expr: *firing, eval_time: 4m, exp_samples: [] }
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - &fast { labels: '{alertname="ForebayDiskFilling", severity="warning", instance="fast"}', value: 1 }
          - &slow { labels: '{alertname="ForebayDiskFilling", severity="warning", instance="slow"}', value: 1 }
      - expr: *firing
        eval_time: 34m
        exp_samples:
          - *fast
          - *slow
          - { labels: '{alertname="ForebayDiskFull", severity="critical", instance="fast"}', value: 1 }

  - name: inserts keep failing
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_write_failures_total{job="forebay"}'
        values: 0x4 1+1x5
    promql_expr_test:
      - { expr: *firing, eval_time: 7m, exp_samples: [] }
      - expr: *firing
        eval_time: 8m
        exp_samples:
          - { labels: '{alertname="ForebayOutboxWritesFailing", severity="warning"}', value: 1 }

  - name: one gateway loses Redis
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_redis_up{job="forebay", server="redis:6379", instance="a"}'
        values: 1x4 0x90
      - series: 'forebay_redis_up{job="forebay", server="redis:6379", instance="b"}'
        values: 1x95
    promql_expr_test:
      - { expr: *firing, eval_time: 6m, exp_samples: [] }
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="ForebayRedisDown", severity="warning", server="redis:6379"}', value: 1 }

  - name: memory stays high
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_redis_spilling{job="forebay", server="redis:6379", instance="a"}'
        values: 0x4 1x90
      - series: 'forebay_redis_spilling{job="forebay", server="redis:6379", instance="b"}'
        values: 0x95
    promql_expr_test:
      - { expr: *firing, eval_time: 9m, exp_samples: [] }
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="ForebayRedisMemoryHigh", severity="warning", server="redis:6379"}', value: 1 }

  - name: a wait keeps failing
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_redis_unconfirmed{job="forebay", server="redis:6379", instance="a"}'
        values: 0x4 1x90
      - series: 'forebay_redis_unconfirmed{job="forebay", server="redis:6379", instance="b"}'
        values: 0x95
    promql_expr_test:
      - { expr: *firing, eval_time: 6m, exp_samples: [] }
      - expr: *firing
        eval_time: 7m
        exp_samples:
          - { labels: '{alertname="ForebayRedisUnconfirmed", severity="warning", server="redis:6379"}', value: 1 }

  - name: an evicting policy
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_redis_evicting{job="forebay", server="redis:6379", instance="a"}'
        values: 0x4 1x90
      - series: 'forebay_redis_evicting{job="forebay", server="redis:6379", instance="b"}'
        values: 0x95
    promql_expr_test:
      - { expr: *firing, eval_time: 9m, exp_samples: [] }
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="ForebayRedisEvicting", severity="warning", server="redis:6379"}', value: 1 }

  - name: no limit, on a Redis that answers
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_redis_memory_limit_known{job="forebay", server="redis:6379"}'
        values: 0x20
      - series: 'forebay_redis_up{job="forebay", server="redis:6379"}'
        values: 1x20
      - series: 'forebay_redis_memory_limit_known{job="forebay", server="absent:6379"}'
        values: 0x20
    promql_expr_test:
      - { expr: *firing, eval_time: 14m, exp_samples: [] }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="ForebayRedisLimitUnknown", severity="warning", server="redis:6379"}', value: 1 }

  - name: parked rows
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_kept{job="forebay", queue="payments", state="parked"}'
        values: 0x4 2x5
      - series: 'forebay_outbox_kept{job="forebay", queue="payments", state="expired"}'
        values: 7x10
    promql_expr_test:
      - { expr: *firing, eval_time: 5m, exp_samples: [] }
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="ForebayJobsParked", severity="warning", queue="payments"}', value: 1 }

  - name: expiry in the outbox and on arrival
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_drained_total{job="forebay", queue="payments", result="expired"}'
        values: 0x4 2x5
      - series: 'forebay_outbox_drained_total{job="forebay", queue="payments", result="requeued"}'
        values: 0+9x10
      - series: 'forebay_jobs_total{job="forebay", queue="calls", status="expired"}'
        values: 0x4 1x5
    promql_expr_test:
      - { expr: *firing, eval_time: 4m, exp_samples: [] }
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="ForebayJobsExpired", severity="warning", queue="payments"}', value: 1 }
          - { labels: '{alertname="ForebayJobsExpired", severity="warning", queue="calls"}', value: 1 }

  - name: a forgotten pause
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_paused{job="forebay", queue="payments"}'
        values: 1x60
    promql_expr_test:
      - { expr: *firing, eval_time: 59m, exp_samples: [] }
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="ForebayQueuePaused", severity="warning", queue="payments"}', value: 1 }

  - name: rows of an unknown queue raise this alert alone
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_pending{job="forebay", queue="(unknown)", cause="fault"}'
        values: 3x20
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="(unknown)", cause="fault"}'
        values: 1000+60x20
    promql_expr_test:
      - { expr: *firing, eval_time: 14m, exp_samples: [] }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="ForebayUnknownQueue", severity="warning"}', value: 1 }

  - name: rows for another destination
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_foreign{job="forebay", queue="payments"}'
        values: 3x4 0x5
    promql_expr_test:
      - { expr: *firing, eval_time: 1m, exp_samples: [] }
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - { labels: '{alertname="ForebayForeignBacklog", queue="payments", severity="critical"}', value: 1 }
      - { expr: *firing, eval_time: 6m, exp_samples: [] }

  - name: a refused file
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_config_reload_ok{job="forebay", instance="a"}'
        values: 1x4 0x90
      - series: 'forebay_config_reload_ok{job="forebay", instance="b"}'
        values: 1x95
    promql_expr_test:
      - { expr: *firing, eval_time: 9m, exp_samples: [] }
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="ForebayConfigRejected", severity="warning"}', value: 1 }

  - name: history lacks accepted events, and not only forgeries
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_history_unrecorded_total{job="forebay", reason="refusals_capped"}'
        values: 0+100x20
      - series: 'forebay_history_unrecorded_total{job="forebay", reason="buffer_full"}'
        values: 0x10 5x10
    promql_expr_test:
      - { expr: *firing, eval_time: 10m, exp_samples: [] }
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="ForebayHistoryIncomplete", severity="warning"}', value: 1 }

  - name: audit records find no room
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_audit_lost_total{job="forebay", reason="evicted"}'
        values: 0x10 5x10
    promql_expr_test:
      - { expr: *firing, eval_time: 10m, exp_samples: [] }
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="ForebayAuditIncomplete", severity="warning"}', value: 1 }

  - name: signatures keep failing
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_refusals_total{job="forebay", code="invalid_signature"}'
        values: 1+1x20
    promql_expr_test:
      - { expr: *firing, eval_time: 15m, exp_samples: [] }
      - expr: *firing
        eval_time: 16m
        exp_samples:
          - { labels: '{alertname="ForebaySignaturesFailing", severity="warning"}', value: 1 }

  - name: slow replies
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_request_duration_seconds_bucket{job="forebay", le="1.0"}'
        values: 0+95x10
      - series: 'forebay_request_duration_seconds_bucket{job="forebay", le="2.5"}'
        values: 0+100x10
      - series: 'forebay_request_duration_seconds_bucket{job="forebay", le="+Inf"}'
        values: 0+100x10
    promql_expr_test:
      - { expr: *firing, eval_time: 5m, exp_samples: [] }
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="ForebaySlowReplies", severity="warning"}', value: 1 }

  - name: a deep and old backlog that is held on purpose, and worked off, raises nothing
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_pending{job="forebay", queue="reports", cause="held"}'
        values: 0x4 2000000-10000x55
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="reports", cause="held"}'
        values: 0x4 0+60x55
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="reports", cause="fault"}'
        values: 0x60
      - series: 'forebay_outbox_pending_by_priority{job="forebay", queue="reports", priority="10-99"}'
        values: 1x4 2000000-10000x55
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 60m, exp_samples: [] }

  - name: priorities that grow or stand still, but not a small one, nor one behind a fault
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_outbox_pending_by_priority{job="forebay", queue="reports", priority="1", instance="a"}'
        values: 1000+100x40
      - series: 'forebay_outbox_pending_by_priority{job="forebay", queue="reports", priority="1", instance="b"}'
        values: 1000+100x40
      - series: 'forebay_outbox_pending_by_priority{job="forebay", queue="reports", priority="10-99"}'
        values: 101x40
      - series: 'forebay_outbox_pending_by_priority{job="forebay", queue="reports", priority="1000+"}'
        values: 100x40
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="reports", cause="held"}'
        values: 0+60x40
      - series: 'forebay_outbox_pending_by_priority{job="forebay", queue="payments", priority="0"}'
        values: 1000+100x40
      - series: 'forebay_outbox_oldest_age_seconds{job="forebay", queue="payments", cause="fault"}'
        values: 120x40
    promql_expr_test:
      - expr: *firing
        eval_time: 39m
        exp_samples:
          - &behind { labels: '{alertname="ForebayOutboxBehind", severity="warning", queue="payments"}', value: 1 }
      - expr: *firing
        eval_time: 40m
        exp_samples:
          - *behind
          - { labels: '{alertname="ForebayPriorityNotShrinking", severity="warning", queue="reports", priority="1"}', value: 1 }
          - { labels: '{alertname="ForebayPriorityNotShrinking", severity="warning", queue="reports", priority="10-99"}', value: 1 }
    alert_rule_test:
      - alertname: ForebayPriorityNotShrinking
        eval_time: 40m
        exp_alerts:
          - exp_labels: { severity: warning, queue: reports, priority: "1" }
            exp_annotations:
              summary: The backlog of reports at priority 1 is not shrinking, at 5k jobs.
              runbook: docs/runbook.md#forebayprioritynotshrinking
          - exp_labels: { severity: warning, queue: reports, priority: 10-99 }
            exp_annotations:
              summary: The backlog of reports at priority 10-99 is not shrinking, at 101 jobs.
              runbook: docs/runbook.md#forebayprioritynotshrinking

  - name: a large group, which is not added up over gateways
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_groups_largest_pending{job="forebay", queue="reports", instance="a"}'
        values: 100000x4 100001x20
      - series: 'forebay_groups_largest_pending{job="forebay", queue="reports", instance="b"}'
        values: 100000x25
    promql_expr_test:
      - { expr: *firing, eval_time: 19m, exp_samples: [] }
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="ForebayGroupLarge", severity="info", queue="reports"}', value: 1 }

  - name: an hour at a limit, without a break
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_groups_limited{job="forebay", queue="reports"}'
        values: 2x60
      - series: 'forebay_groups_limited{job="forebay", queue="bursts"}'
        values: 1x29 0 1x29
    promql_expr_test:
      - { expr: *firing, eval_time: 59m, exp_samples: [] }
      - expr: *firing
        eval_time: 60m
        exp_samples:
          - { labels: '{alertname="ForebayGroupsLimited", severity="info", queue="reports"}', value: 1 }

  - name: a failed job that holds its group, beside one that is soon retried
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_groups_failed{job="forebay", queue="orders"}'
        values: 1x5
      - series: 'forebay_groups_failed{job="forebay", queue="mended"}'
        values: 1x2 0x2
    promql_expr_test:
      - { expr: *firing, eval_time: 4m, exp_samples: [] }
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="ForebayGroupFailed", severity="warning", queue="orders"}', value: 1 }

  - name: a consumer group that has stopped, beside one that is busy
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_stream_lag_age_seconds{job="forebay", queue="events", group="mailer"}'
        values: 0+60x15
      - series: 'forebay_stream_lag_age_seconds{job="forebay", queue="events", group="audit"}'
        values: 20x15
    promql_expr_test:
      - { expr: *firing, eval_time: 10m, exp_samples: [] }
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - { labels: '{alertname="ForebayConsumerGroupBehind", severity="warning", queue="events", group="mailer"}', value: 1 }

  - name: a native consumer that reads and never acknowledges, beside one that does
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_stream_unacknowledged_age_seconds{job="forebay", queue="events", group="billing"}'
        values: 0+60x15
      - series: 'forebay_stream_unacknowledged_age_seconds{job="forebay", queue="events", group="audit"}'
        values: 20x15
    promql_expr_test:
      - { expr: *firing, eval_time: 10m, exp_samples: [] }
      - expr: *firing
        eval_time: 11m
        exp_samples:
          - { labels: '{alertname="ForebayEventsUnacknowledged", severity="warning", queue="events", group="billing"}', value: 1 }

  - name: a scheduled row that nothing wakes
    interval: 1m
    input_series:
      - *up
      - { series: 'forebay_outbox_overdue_seconds{job="forebay", queue="reminders"}', values: 0+60x6 }
      - { series: 'forebay_outbox_overdue_seconds{job="forebay", queue="emails"}', values: 1x6 }
    promql_expr_test:
      - { expr: *firing, eval_time: 3m, exp_samples: [] }
      - expr: *firing
        eval_time: 4m
        exp_samples:
          - { labels: '{alertname="ForebayScheduledOverdue", severity="warning", queue="reminders"}', value: 1 }

  - name: a gateway that has not read the outbox hides nothing that another knows
    interval: 1m
    input_series:
      - *up
      - { series: 'forebay_outbox_kept{job="forebay", instance="a", queue="emails", state="parked"}', values: NaN NaN NaN }
      - { series: 'forebay_outbox_kept{job="forebay", instance="b", queue="emails", state="parked"}', values: 1x2 }
    promql_expr_test:
      - expr: *firing
        eval_time: 2m
        exp_samples:
          - { labels: '{alertname="ForebayJobsParked", severity="warning", queue="emails"}', value: 1 }

  - name: one dead letter of one consumer group
    interval: 1m
    input_series:
      - *up
      - series: 'forebay_stream_dead_letters{job="forebay", queue="events", group="mailer"}'
        values: 0x4 1x10
      - series: 'forebay_stream_dead_letters{job="forebay", queue="events", group="audit"}'
        values: 0x15
    promql_expr_test:
      - { expr: *firing, eval_time: 9m, exp_samples: [] }
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - { labels: '{alertname="ForebayDeadLetters", severity="warning", queue="events", group="mailer"}', value: 1 }

  - name: idempotency records that take over 30% of a known limit
    interval: 1m
    input_series:
      - *up
      - { series: 'forebay_redis_idempotency_bytes{job="forebay", server="small"}', values: 31x20 }
      - { series: 'forebay_redis_memory_limit_bytes{job="forebay", server="small", setting="redis"}', values: 100x20 }
      - { series: 'forebay_redis_idempotency_bytes{job="forebay", server="large"}', values: 31x20 }
      - { series: 'forebay_redis_memory_limit_bytes{job="forebay", server="large", setting="redis"}', values: 200x20 }
      - { series: 'forebay_redis_idempotency_bytes{job="forebay", server="unlimited"}', values: 31x20 }
      - { series: 'forebay_redis_memory_limit_bytes{job="forebay", server="unlimited", setting="redis"}', values: 0x20 }
    promql_expr_test:
      - { expr: *firing, eval_time: 14m, exp_samples: [] }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="ForebayIdempotencyRecordsLarge", severity="warning", server="small"}', value: 1 }

  - name: idempotency records that were forgotten
    interval: 1m
    input_series:
      - *up
      - { series: 'forebay_idempotency_forgotten_total{job="forebay", queue="payments"}', values: 0x4 900x10 }
      - { series: 'forebay_idempotency_forgotten_total{job="forebay", queue="events"}', values: 0x15 }
    promql_expr_test:
      - { expr: *firing, eval_time: 4m, exp_samples: [] }
      - expr: *firing
        eval_time: 5m
        exp_samples:
          - { labels: '{alertname="ForebayIdempotencyRecordsForgotten", severity="critical", queue="payments"}', value: 1 }

  - name: push endpoints that are down, failing or mostly well
    interval: 1m
    input_series:
      - *up
      - { series: 'forebay_push_state{job="forebay", queue="down", state="unreachable"}', values: 1x20 }
      - { series: 'forebay_push_state{job="forebay", queue="well", state="unreachable"}', values: 0x20 }
      - { series: 'forebay_push_state{job="forebay", queue="well", state="pushing"}', values: 1x20 }
      - { series: 'forebay_pushes_total{job="forebay", queue="bad", result="failed"}', values: 0+6x20 }
      - { series: 'forebay_pushes_total{job="forebay", queue="bad", result="completed"}', values: 0+4x20 }
      - { series: 'forebay_pushes_total{job="forebay", queue="well", result="failed"}', values: 0+4x20 }
      - { series: 'forebay_pushes_total{job="forebay", queue="well", result="completed"}', values: 0+6x20 }
    promql_expr_test:
      - { expr: *firing, eval_time: 4m, exp_samples: [] }
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="ForebayPushUnreachable", severity="warning", queue="down"}', value: 1 }
          - { labels: '{alertname="ForebayPushesFailing", severity="warning", queue="bad"}', value: 1 }

  - name: requests that wait on purpose
    interval: 1m
    input_series:
      - *up
      - { series: 'forebay_request_duration_seconds_bucket{job="forebay", endpoint="consume", le="2.5"}', values: 0x20 }
      - { series: 'forebay_request_duration_seconds_bucket{job="forebay", endpoint="consume", le="+Inf"}', values: 0+9x20 }
      - { series: 'forebay_request_duration_seconds_bucket{job="forebay", endpoint="wait", le="2.5"}', values: 0x20 }
      - { series: 'forebay_request_duration_seconds_bucket{job="forebay", endpoint="wait", le="+Inf"}', values: 0+9x20 }
    promql_expr_test:
      - { expr: *firing, eval_time: 15m, exp_samples: [] }
