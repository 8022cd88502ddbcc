# Alerts for gateways that are scraped as job="forebay". The Helm chart replaces that exact text with its own selector.
# Gateways that share Postgres report the same rows, hence max. After an edit, copy this file to helm/forebay/files/.
groups:
  - name: forebay
    rules:
      - alert: ForebayOutboxBehind
        expr: |
          max by (namespace, queue) (forebay_outbox_oldest_age_seconds{job="forebay", cause="fault", queue!="(unknown)"}) > 60
          unless max by (namespace, queue) (forebay_outbox_paused{job="forebay"}) == 1
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Jobs for {{ $labels.queue }} have waited {{ $value | humanizeDuration }} in the outbox.
          runbook: docs/runbook.md#forebayoutboxbehind

      - alert: ForebayOutboxFarBehind
        expr: |
          max by (namespace, queue) (
            forebay_outbox_oldest_age_seconds{job="forebay", cause="fault", queue!="(unknown)"}
          ) > 900
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Jobs for {{ $labels.queue }} have waited {{ $value | humanizeDuration }} in the outbox.
          runbook: docs/runbook.md#forebayoutboxfarbehind

      - alert: ForebayRefusingJobs
        expr: sum by (namespace, queue) (increase(forebay_jobs_total{job="forebay", status="failed"}[5m])) > 0
        labels: { severity: critical }
        annotations:
          summary: No store took jobs for {{ $labels.queue }}. They are lost unless their senders retry.
          runbook: docs/runbook.md#forebayrefusingjobs

      - alert: ForebayDown
        expr: absent(up{job="forebay"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No gateway answers Prometheus.
          runbook: docs/runbook.md#forebaydown

      - alert: ForebayOverloaded
        expr: sum by (namespace) (rate(forebay_refusals_total{job="forebay", code="overloaded"}[2m])) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Gateways turn requests away for lack of buffers or connections.
          runbook: docs/runbook.md#forebayoverloaded

      - alert: ForebayReplayStalled
        expr: max by (namespace, queue) (forebay_outbox_stalled{job="forebay"}) == 1
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Nothing frees Redis's memory, so the replay of {{ $labels.queue }} has stopped.
          runbook: docs/runbook.md#forebayreplaystalled

      - alert: ForebayPostgresDown
        expr: min by (namespace) (forebay_postgres_up{job="forebay"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: A gateway cannot use Postgres. Unless it has a disk, a fault in Redis would now refuse jobs.
          runbook: docs/runbook.md#forebaypostgresdown

      - alert: ForebayDiskDown
        expr: min by (namespace, instance) (forebay_disk_up{job="forebay"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The outbox on the disk of {{ $labels.instance }} takes no jobs.
          runbook: docs/runbook.md#forebaydiskdown

      - alert: ForebayDiskFilling
        expr: |
          max by (namespace, instance) (
            forebay_disk_used_bytes{job="forebay"} / forebay_disk_limit_bytes{job="forebay"} > 0.6
            or forebay_disk_used_bytes{job="forebay"} / forebay_disk_limit_bytes{job="forebay"} > 0.1
            and predict_linear(forebay_disk_used_bytes{job="forebay"}[5m], 3600) > forebay_disk_limit_bytes{job="forebay"}
          )
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: The outbox on the disk of {{ $labels.instance }} is {{ $value | humanizePercentage }} full.
          runbook: docs/runbook.md#forebaydiskfilling

      - alert: ForebayDiskFull
        expr: max by (namespace, instance) (forebay_disk_full{job="forebay"}) == 1
        labels: { severity: critical }
        annotations:
          summary: The outbox on the disk of {{ $labels.instance }} is full, so a job that needs it gets 503.
          runbook: docs/runbook.md#forebaydiskfull

      - alert: ForebayOutboxWritesFailing
        expr: sum by (namespace) (rate(forebay_outbox_write_failures_total{job="forebay"}[2m])) > 0
        for: 3m
        labels: { severity: warning }
        annotations:
          summary: Inserts into the outbox fail or time out.
          runbook: docs/runbook.md#forebayoutboxwritesfailing

      - alert: ForebayRedisDown
        expr: min by (namespace, server) (forebay_redis_up{job="forebay"}) == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: A gateway cannot use Redis at {{ $labels.server }}.
          runbook: docs/runbook.md#forebayredisdown

      - alert: ForebayRedisMemoryHigh
        expr: max by (namespace, server) (forebay_redis_spilling{job="forebay"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Redis at {{ $labels.server }} is short of memory, so jobs go to the outbox.
          runbook: docs/runbook.md#forebayredismemoryhigh

      - alert: ForebayIdempotencyRecordsLarge
        expr: |
          max by (namespace, server) (forebay_redis_idempotency_bytes{job="forebay"})
          / max by (namespace, server) (forebay_redis_memory_limit_bytes{job="forebay"} > 0) > 0.3
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Idempotency records take {{ $value | humanizePercentage }} of the memory of Redis at {{ $labels.server }}.
          runbook: docs/runbook.md#forebayidempotencyrecordslarge

      - alert: ForebayIdempotencyRecordsForgotten
        expr: sum by (namespace, queue) (increase(forebay_idempotency_forgotten_total{job="forebay"}[1h])) > 0
        labels: { severity: critical }
        annotations:
          summary: Idempotency records of {{ $labels.queue }} were forgotten early, so a repeat can become a second job.
          runbook: docs/runbook.md#forebayidempotencyrecordsforgotten

      - alert: ForebayRedisUnconfirmed
        expr: max by (namespace, server) (forebay_redis_unconfirmed{job="forebay"}) == 1
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: The replicas or the disk of Redis at {{ $labels.server }} do not confirm writes.
          runbook: docs/runbook.md#forebayredisunconfirmed

      - alert: ForebayRedisEvicting
        expr: max by (namespace, server) (forebay_redis_evicting{job="forebay"}) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The maxmemory-policy of Redis at {{ $labels.server }} lets it delete jobs.
          runbook: docs/runbook.md#forebayredisevicting

      - alert: ForebayRedisLimitUnknown
        expr: |
          min by (namespace, server) (forebay_redis_memory_limit_known{job="forebay"}) == 0
          and max by (namespace, server) (forebay_redis_up{job="forebay"}) == 1
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Redis at {{ $labels.server }} reports no memory limit, so Forebay cannot keep room for workers.
          runbook: docs/runbook.md#forebayredislimitunknown

      - alert: ForebayJobsParked
        expr: max by (namespace, queue) (forebay_outbox_kept{job="forebay", state="parked"}) > 0
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Jobs for {{ $labels.queue }} are parked, and wait for an operator.
          runbook: docs/runbook.md#forebayjobsparked

      - alert: ForebayJobsExpired
        expr: |
          sum by (namespace, queue) (increase(forebay_outbox_drained_total{job="forebay", result="expired"}[15m])) > 0
          or sum by (namespace, queue) (increase(forebay_jobs_total{job="forebay", status="expired"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Jobs for {{ $labels.queue }} passed their maxAge, and were not delivered.
          runbook: docs/runbook.md#forebayjobsexpired

      - alert: ForebayScheduledOverdue
        expr: max by (namespace, queue) (forebay_outbox_overdue_seconds{job="forebay"}) > 60
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: A delay in {{ $labels.queue }} ended {{ $value | humanizeDuration }} ago, and its job is still scheduled.
          runbook: docs/runbook.md#forebayscheduledoverdue

      - alert: ForebayQueuePaused
        expr: max by (namespace, queue) (forebay_outbox_paused{job="forebay"}) == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: The replay of {{ $labels.queue }} has been paused for an hour.
          runbook: docs/runbook.md#forebayqueuepaused

      - alert: ForebayUnknownQueue
        expr: max by (namespace) (forebay_outbox_pending{job="forebay", queue="(unknown)"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The outbox holds jobs for a queue that a gateway's configuration lacks.
          runbook: docs/runbook.md#forebayunknownqueue

      - alert: ForebayForeignBacklog
        expr: max by (namespace, queue) (forebay_outbox_foreign{job="forebay"}) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Jobs of {{ $labels.queue }} wait for another Redis, type or key than a gateway has.
          runbook: docs/runbook.md#forebayforeignbacklog

      - alert: ForebayConfigRejected
        expr: min by (namespace) (forebay_config_reload_ok{job="forebay"}) == 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A gateway refused its changed configuration, and runs on the old one.
          runbook: docs/runbook.md#forebayconfigrejected

      - alert: ForebayHistoryIncomplete
        expr: sum by (namespace) (increase(forebay_history_unrecorded_total{job="forebay", reason!~"refusals_.*"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Events went unrecorded, so they cannot be found, replayed or erased.
          runbook: docs/runbook.md#forebayhistoryincomplete

      - alert: ForebayAuditIncomplete
        expr: sum by (namespace) (increase(forebay_audit_lost_total{job="forebay"}[15m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Some changes are missing from the audit, and only the log has them.
          runbook: docs/runbook.md#forebayauditincomplete

      - alert: ForebaySignaturesFailing
        expr: sum by (namespace) (rate(forebay_refusals_total{job="forebay", code="invalid_signature"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Webhooks keep failing verification.
          runbook: docs/runbook.md#forebaysignaturesfailing

      # A lease and a wait for a result are slow on purpose.
      - alert: ForebaySlowReplies
        expr: |
          histogram_quantile(0.99,
            sum by (namespace, le) (rate(forebay_request_duration_seconds_bucket{job="forebay", endpoint!~"consume|wait"}[5m]))
          ) > 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: One reply in a hundred takes over a second.
          runbook: docs/runbook.md#forebayslowreplies

      # What a queue's own settings hold back is no outage, so none of the rules from here on is critical.
      - alert: ForebayPriorityNotShrinking
        expr: |
          (
            max by (namespace, queue, priority) (forebay_outbox_pending_by_priority{job="forebay"}) > 100
          ) >= max by (namespace, queue, priority) (forebay_outbox_pending_by_priority{job="forebay"} offset 10m)
          unless on (namespace, queue) forebay_outbox_oldest_age_seconds{job="forebay", cause="fault"} > 60
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The backlog of {{ $labels.queue }} at priority {{ $labels.priority }} is not shrinking, at {{ $value | humanize }} jobs.
          runbook: docs/runbook.md#forebayprioritynotshrinking

      - alert: ForebayGroupLarge
        expr: max by (namespace, queue) (forebay_groups_largest_pending{job="forebay"}) > 100000
        for: 15m
        labels: { severity: info }
        annotations:
          summary: One group of {{ $labels.queue }} has {{ $value | humanize }} jobs in the outbox.
          runbook: docs/runbook.md#forebaygrouplarge

      - alert: ForebayGroupsLimited
        expr: max by (namespace, queue) (forebay_groups_limited{job="forebay"}) > 0
        for: 1h
        labels: { severity: info }
        annotations:
          summary: A rate limit or a hold has kept jobs of {{ $labels.queue }} back for an hour.
          runbook: docs/runbook.md#forebaygroupslimited

      - alert: ForebayGroupFailed
        expr: max by (namespace, queue) (forebay_groups_failed{job="forebay"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: A failed job holds its group in {{ $labels.queue }}.
          runbook: docs/runbook.md#forebaygroupfailed

      - alert: ForebayConsumerGroupBehind
        expr: max by (namespace, queue, group) (forebay_stream_lag_age_seconds{job="forebay"}) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The consumer group {{ $labels.group }} of {{ $labels.queue }} is {{ $value | humanizeDuration }} behind.
          runbook: docs/runbook.md#forebayconsumergroupbehind

      - alert: ForebayEventsUnacknowledged
        expr: max by (namespace, queue, group) (forebay_stream_unacknowledged_age_seconds{job="forebay"}) > 300
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The consumer group {{ $labels.group }} of {{ $labels.queue }} has not acknowledged an event for {{ $value | humanizeDuration }}.
          runbook: docs/runbook.md#forebayeventsunacknowledged

      - alert: ForebayDeadLetters
        expr: max by (namespace, queue, group) (forebay_stream_dead_letters{job="forebay"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The consumer group {{ $labels.group }} of {{ $labels.queue }} has dead letters, which wait for an operator.
          runbook: docs/runbook.md#forebaydeadletters

      - alert: ForebayPushUnreachable
        expr: max by (namespace, queue) (forebay_push_state{job="forebay", state="unreachable"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The push endpoint of {{ $labels.queue }} cannot be reached, so its jobs wait in Redis.
          runbook: docs/runbook.md#forebaypushunreachable

      - alert: ForebayPushesFailing
        expr: |
          sum by (namespace, queue) (rate(forebay_pushes_total{job="forebay", result=~"failed|throttled"}[5m]))
            / sum by (namespace, queue) (rate(forebay_pushes_total{job="forebay"}[5m])) > 0.5
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The push endpoint of {{ $labels.queue }} fails or refuses {{ $value | humanizePercentage }} of its jobs.
          runbook: docs/runbook.md#forebaypushesfailing
