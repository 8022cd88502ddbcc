openapi: 3.1.0
info:
  title: Forebay
  version: "1"
  description: >-
    An HTTP gateway into Redis queues, with an outbox on disk or in Postgres. Each path names the port that serves it.
    Objects may gain fields, and the sets of statuses, reasons and codes may grow.
    Every reply has the header `Forebay-Request-Id`.
    An operation's `security` names the client's right that it needs, or the least role, and lacking that gives 403.
    All but a GET is audited under its `operationId`, unless it has `x-audit: false`.
servers:
  - &public { url: "http://localhost:8470", description: The public port }
tags:
  - { name: webhooks, description: Requests from outside senders }
  - { name: jobs, description: Requests from your own producers }
  - { name: groups, description: The groups of a queue with `groups` }
  - { name: workers, description: Running a BullMQ queue's jobs }
  - { name: schedulers, description: A BullMQ queue's job schedulers }
  - { name: splits, description: "Splits and mirrors. A client has its own, and a user of the admin port has all" }
  - { name: consumers, description: Consuming a stream }
  - { name: probes, description: Open to anyone who can reach the port }
  - { name: history, description: "For the admin port's users. Every path answers 404 `history_off` unless `history` is set" }
  - { name: tenants, description: "For the admin port's users. Every path answers 404 `tenants_off` unless a source has `tenants`. No reply has a secret" }
  - { name: admin, description: For the admin port's users. Every path answers 404 while there is none }

paths:
  /hooks/{source}:
    parameters:
      - &source { name: source, in: path, required: true, schema: { type: string }, description: A key under `sources` }
    post:
      operationId: receiveWebhook
      tags: [webhooks]
      summary: Take a webhook
      description: The source's provider decides how the request proves itself, and what success looks like.
      security: []
      x-audit: false
      requestBody: &anyBody { content: { "*/*": {} } }
      responses: &taken
        2XX:
          description: Every job is stored or accounted for, or a handshake is answered
          headers:
            Forebay-Status:
              description: The jobs' statuses, separated by commas. Absent if no job was made
              schema: { type: string }
            Forebay-Request-Id: { required: true, description: The event's `ref` in history, schema: { type: string } }
          content: { "*/*": {} }
        "401": &refused { $ref: "#/components/responses/Refused" }
        "403": *refused
        "404": *refused
        "405": *refused
        "413": *refused
        "429": &later { $ref: "#/components/responses/TryLater" }
        "503": *later
        default: *refused
    put:
      operationId: receiveWebhookByPut
      tags: [webhooks]
      summary: Take a webhook, if the source's methods have PUT
      security: []
      x-audit: false
      requestBody: *anyBody
      responses: *taken
    patch:
      operationId: receiveWebhookByPatch
      tags: [webhooks]
      summary: Take a webhook, if the source's methods have PATCH
      security: []
      x-audit: false
      requestBody: *anyBody
      responses: *taken
    head:
      operationId: answerProbe
      tags: [webhooks]
      summary: Answer a sender that tests the URL
      security: []
      x-audit: false
      responses:
        "200": { description: The source exists }
        "404": { description: It does not }
        "405": { description: Its provider has no such handshake }
    get:
      operationId: answerChallenge
      tags: [webhooks]
      summary: Answer a challenge such as Meta's, or take a webhook if the source's methods have GET
      security: []
      parameters:
        - { name: hub.mode, in: query, schema: { const: subscribe } }
        - { name: hub.verify_token, in: query, schema: { type: string } }
        - { name: hub.challenge, in: query, schema: { type: string } }
      responses: *taken
    options:
      operationId: consentToCloudEvents
      tags: [webhooks]
      summary: Answer the CloudEvents validation request
      security: []
      x-audit: false
      parameters:
        - { name: WebHook-Request-Origin, in: header, schema: { type: string } }
      responses:
        "200":
          description: Consent, if an origin was named
          headers:
            Allow: { required: true, schema: { type: string } }
            WebHook-Allowed-Origin: { schema: { type: string } }
            WebHook-Allowed-Rate: { schema: { type: string } }
        "405": *refused
        default: *refused

  /hooks/{source}/{tenant}:
    parameters:
      - *source
      - &tenant { name: tenant, in: path, required: true, schema: { type: string, minLength: 1, maxLength: 256 } }
    post:
      operationId: receiveTenantWebhook
      tags: [webhooks]
      summary: Take a webhook of a source that has tenants
      description: >-
        It is verified with that tenant's secrets. The source's other methods and its handshakes are served here too.
        A gateway that cannot tell whether the tenant exists answers 503, and never 404.
      security: []
      x-audit: false
      requestBody: *anyBody
      responses: *taken

  /v1/queues/{queue}/jobs:
    parameters:
      - &queue { name: queue, in: path, required: true, schema: { type: string } }
    post:
      operationId: addJobs
      tags: [jobs]
      summary: Add one job, or up to 1,000
      description: All are validated before any is stored. A request that got 503, or no reply, may have been stored.
      security: &toProduce [{ clientToken: [produce] }]
      x-audit: false
      parameters:
        - &idempotencyKey
          name: Idempotency-Key
          in: header
          description: A repeat with the same key adds nothing, for the queue's idempotencyWindow
          schema: { type: string, minLength: 1, maxLength: 256 }
        - &traceparent { name: traceparent, in: header, description: Fills opts.telemetry, schema: { type: string } }
        - &wait
          name: wait
          in: query
          description: For one job of a BullMQ queue. Answers once it has finished, or after this long. Up to 60s
          schema: { type: string, examples: [20s] }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/NewJob"
                - { type: array, maxItems: 1000, items: { $ref: "#/components/schemas/NewJob" } }
      responses: &added
        "200":
          description: No job is new
          content: &results
            application/json:
              schema:
                oneOf: [{ $ref: "#/components/schemas/Result" }, { $ref: "#/components/schemas/Results" }]
        "201": { description: "A job is in Redis, and none is deferred", content: *results }
        "202": { description: A job is deferred to the outbox, content: *results }
        "400": *refused
        "401": *refused
        "403": *refused
        "404": *refused
        "413": *refused
        "503": *later
        default: *refused
    get:
      operationId: listJobs
      tags: [jobs]
      summary: List the jobs in one state, in Redis and then in the outbox
      security: &toRead [{ clientToken: [manage] }, { clientToken: [read] }]
      parameters: &listing
        - name: state
          in: query
          schema: { enum: [waiting, delayed, active, completed, failed, parked, expired], default: waiting }
        - &after { name: after, in: query, description: The previous reply's `next`, schema: { type: string } }
        - &page { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 100 } }
      responses: &jobPage
        "200":
          description: One page
          content: { application/json: { schema: { $ref: "#/components/schemas/JobPage" } } }
        4XX: *refused
        "503": *later

  /v1/flows:
    post:
      operationId: addFlow
      tags: [jobs]
      summary: Add a job with its children, whole or not at all
      description: It needs the right for each queue that it names.
      security: *toProduce
      x-audit: false
      parameters: [*idempotencyKey, *traceparent, *wait]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewFlow" } } }
      responses: *added

  /v1/queues/{queue}/jobs/{id}:
    parameters: &oneJob
      - *queue
      - { name: id, in: path, required: true, schema: { type: string } }
    get:
      operationId: findJob
      tags: [jobs]
      summary: Look up a job, in Redis or in the outbox
      security: *toRead
      parameters: [*wait]
      responses: &foundJob
        "200":
          description: The job
          content: { application/json: { schema: { $ref: "#/components/schemas/Job" } } }
        "401": *refused
        "403": *refused
        "404": *refused
        "503": *later
        default: *refused
    delete:
      operationId: cancelJob
      tags: [jobs]
      summary: Cancel a job that no worker has taken, or remove a finished one
      security: &toManage [{ clientToken: [manage] }]
      parameters: [{ name: finished, in: query, description: Also removes a job that has finished, schema: { type: boolean } }]
      responses:
        "200":
          description: No worker will get the job
          content: { application/json: { schema: { $ref: "#/components/schemas/Cancelled" } } }
        "401": *refused
        "403": *refused
        "404": *refused
        "409": *refused
        "503": *later
        default: *refused
    patch:
      operationId: setPriority
      tags: [jobs]
      summary: Change a job's priority
      security: *toManage
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewPriority" } } }
      responses: &changedJob
        "200":
          description: The job is changed
          content: { application/json: { schema: { $ref: "#/components/schemas/ChangedJob" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/jobs/{id}/promote:
    parameters: *oneJob
    post:
      operationId: promoteJob
      tags: [jobs]
      summary: End a job's delay
      security: *toManage
      responses: *changedJob

  /v1/queues/{queue}/jobs/{id}/retry:
    parameters: *oneJob
    post:
      operationId: retryJob
      tags: [jobs]
      summary: Retry a failed job
      security: *toManage
      parameters: [{ name: child, in: query, description: Also retries a flow's child, schema: { type: boolean } }]
      responses: *changedJob

  /v1/queues/{queue}/retry:
    parameters: [*queue]
    post:
      operationId: retryJobs
      tags: [jobs]
      summary: Retry the failed jobs, or those of one name
      security: *toManage
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/ByName" } } }
      responses: &progress
        "200":
          description: What this call did
          content: { application/json: { schema: { $ref: "#/components/schemas/Progress" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/counts:
    parameters: [*queue]
    get:
      operationId: countJobs
      tags: [jobs]
      summary: Count the jobs per priority
      security: *toRead
      responses:
        "200":
          description: The counts
          content: { application/json: { schema: { $ref: "#/components/schemas/Counts" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/groups:
    parameters: [*queue]
    get:
      operationId: listGroups
      tags: [groups]
      summary: The largest groups in the outbox
      security: *toRead
      parameters: [*page]
      responses:
        "200":
          description: The groups
          content: { application/json: { schema: { $ref: "#/components/schemas/Groups" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/groups/{group}:
    parameters: &inGroup [*queue, { name: group, in: path, required: true, schema: { type: string } }]
    get:
      operationId: describeGroup
      tags: [groups]
      summary: A group's limits and counts
      security: *toRead
      responses:
        "200":
          description: The group
          content: { application/json: { schema: { $ref: "#/components/schemas/Group" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/groups/{group}/jobs:
    parameters: *inGroup
    get:
      operationId: listGroupJobs
      tags: [groups]
      summary: List a group's jobs
      security: *toRead
      parameters: *listing
      responses: *jobPage

  /v1/queues/{queue}/groups/{group}/rate-limit:
    parameters: *inGroup
    put:
      operationId: setRateLimit
      tags: [groups]
      summary: Override a group's rate limit
      security: *toManage
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Rate" } } }
      responses: &groupLimit
        "200":
          description: The group's limits
          content: { application/json: { schema: { $ref: "#/components/schemas/GroupLimit" } } }
        4XX: *refused
        "503": *later
    delete:
      operationId: resetRateLimit
      tags: [groups]
      summary: Go back to the configuration's rate limit
      security: *toManage
      responses: *groupLimit

  /v1/queues/{queue}/groups/{group}/concurrency:
    parameters: *inGroup
    put:
      operationId: setConcurrency
      tags: [groups]
      summary: Override a group's concurrency
      description: It counts the jobs that enter Redis while the group has a concurrency.
      security: *toManage
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Concurrency" } } }
      responses: *groupLimit
    delete:
      operationId: resetConcurrency
      tags: [groups]
      summary: Go back to the configuration's concurrency
      security: *toManage
      responses: *groupLimit

  /v1/queues/{queue}/groups/{group}/hold:
    parameters: *inGroup
    post:
      operationId: holdGroup
      tags: [groups]
      summary: Release none of a group's jobs for a while
      description: It never shortens an earlier hold.
      security: *toManage
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Hold" } } }
      responses: *groupLimit
    delete:
      operationId: endHold
      tags: [groups]
      summary: End a hold, also one by a failed job
      security: *toManage
      responses: *groupLimit

  /v1/queues/{queue}/consumer-groups:
    parameters: [*queue]
    get:
      operationId: listConsumerGroups
      tags: [consumers]
      summary: List the consumer groups, native ones too
      security: &toWatch [{ clientToken: [consume] }, { clientToken: [read] }]
      responses:
        "200":
          description: The consumer groups
          content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerGroups" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/consumer-groups/{group}:
    parameters: *inGroup
    get:
      operationId: describeConsumerGroup
      tags: [consumers]
      summary: How far behind a consumer group is
      security: *toWatch
      responses: &consumerGroup
        "200":
          description: The consumer group
          content: { application/json: { schema: { $ref: "#/components/schemas/ConsumerGroup" } } }
        4XX: *refused
        "503": *later
    put:
      operationId: createConsumerGroup
      tags: [consumers]
      summary: Create a consumer group, unless it exists
      security: &toConsume [{ clientToken: [consume] }]
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Start" } } }
      responses: *consumerGroup
    delete:
      operationId: deleteConsumerGroup
      tags: [consumers]
      summary: Delete a consumer group, with its retries and dead letters
      security: *toConsume
      responses:
        "200":
          description: It is gone
          content: { application/json: { schema: { $ref: "#/components/schemas/Deleted" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/consumer-groups/{group}/rewind:
    parameters: *inGroup
    post:
      operationId: rewindConsumerGroup
      tags: [consumers]
      summary: Set where a consumer group reads on
      security: *toConsume
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Start" } } }
      responses: *consumerGroup

  /v1/queues/{queue}/consumer-groups/{group}/lease:
    parameters: *inGroup
    post:
      operationId: leaseEvents
      tags: [consumers]
      summary: Lease events, most urgent first
      description: A consumer group that does not exist starts at the beginning.
      security: *toConsume
      x-audit: false
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/NewLease" } } }
      responses:
        "200":
          description: The events, if any came in time
          content: { application/json: { schema: { $ref: "#/components/schemas/Lease" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/consumer-groups/{group}/ack:
    parameters: *inGroup
    post:
      operationId: ackEvents
      tags: [consumers]
      summary: Finish events
      security: *toConsume
      x-audit: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Receipts" } } }
      responses: &settled
        "200":
          description: What became of the leases
          content: { application/json: { schema: { $ref: "#/components/schemas/Settled" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/consumer-groups/{group}/nack:
    parameters: *inGroup
    post:
      operationId: nackEvents
      tags: [consumers]
      summary: Fail events, to be retried while they have attempts left
      security: *toConsume
      x-audit: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Nack" } } }
      responses: *settled

  /v1/queues/{queue}/consumer-groups/{group}/give-up:
    parameters: *inGroup
    post:
      operationId: giveUpEvents
      tags: [consumers]
      summary: Make events dead letters at once
      security: *toConsume
      x-audit: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/GiveUp" } } }
      responses: *settled

  /v1/queues/{queue}/consumer-groups/{group}/extend:
    parameters: *inGroup
    post:
      operationId: extendLeases
      tags: [consumers]
      summary: Start leases again
      security: *toConsume
      x-audit: false
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Receipts" } } }
      responses: *settled

  /v1/queues/{queue}/consumer-groups/{group}/dead-letters:
    parameters: *inGroup
    get:
      operationId: listDeadLetters
      tags: [consumers]
      summary: List dead letters, oldest first
      security: *toWatch
      parameters: &letterPage [&name { name: name, in: query, schema: { type: string } }, *after, *page]
      responses: &letters
        "200":
          description: One page
          content: { application/json: { schema: { $ref: "#/components/schemas/DeadLetters" } } }
        4XX: *refused
        "503": *later
    delete:
      operationId: discardDeadLetters
      tags: [consumers]
      summary: Delete the dead letters, or some of them
      security: *toConsume
      parameters: &whichLetters
        - *name
        - { name: from, in: query, description: Only those from this `entry` on, schema: { type: string } }
        - { name: through, in: query, description: Only those up to this `entry`, schema: { type: string } }
      responses: *progress

  /v1/queues/{queue}/consumer-groups/{group}/dead-letters/retry:
    parameters: *inGroup
    post:
      operationId: retryDeadLetters
      tags: [consumers]
      summary: Retry the dead letters, or some of them
      security: *toConsume
      requestBody: &someLetters
        content: { application/json: { schema: { $ref: "#/components/schemas/WhichLetters" } } }
      responses: *progress

  /v1/queues/{queue}/lease:
    parameters: [*queue]
    post:
      operationId: leaseJobs
      tags: [workers]
      summary: Lease jobs, in the order that a stock worker takes them
      security: *toConsume
      x-audit: false
      requestBody: &newJobLease
        content: { application/json: { schema: { $ref: "#/components/schemas/NewJobLease" } } }
      responses: &leasedJobs
        "200":
          description: The jobs, if any came in time
          content: { application/json: { schema: { $ref: "#/components/schemas/JobLease" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/ack:
    parameters: [*queue]
    post:
      operationId: ackJobs
      tags: [workers]
      summary: Complete jobs
      security: *toConsume
      x-audit: false
      requestBody: &ack
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Ack" } } }
      responses: *settled

  /v1/queues/{queue}/nack:
    parameters: [*queue]
    post:
      operationId: nackJobs
      tags: [workers]
      summary: Fail an attempt at each job
      security: *toConsume
      x-audit: false
      requestBody: &nack
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Nack" } } }
      responses: *settled

  /v1/queues/{queue}/give-up:
    parameters: [*queue]
    post:
      operationId: giveUpJobs
      tags: [workers]
      summary: Fail jobs, whatever attempts they have left
      security: *toConsume
      x-audit: false
      requestBody: &giveUp
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/GiveUp" } } }
      responses: *settled

  /v1/queues/{queue}/extend:
    parameters: [*queue]
    post:
      operationId: extendJobs
      tags: [workers]
      summary: Renew leases, and report progress
      security: *toConsume
      x-audit: false
      requestBody: &extend
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Extend" } } }
      responses: *settled

  /v1/queues/{queue}/schedulers:
    parameters: [*queue]
    get:
      operationId: listSchedulers
      tags: [schedulers]
      summary: List the schedulers, the soonest first
      security: &toSeeSchedulers [{ clientToken: [produce] }, { clientToken: [read] }]
      parameters: [*after, *page]
      responses:
        "200":
          description: One page
          content: { application/json: { schema: { $ref: "#/components/schemas/Schedulers" } } }
        4XX: *refused
        "503": *later

  /v1/queues/{queue}/schedulers/{id}:
    parameters: *oneJob
    get:
      operationId: findScheduler
      tags: [schedulers]
      summary: Look up a scheduler
      security: *toSeeSchedulers
      responses: &scheduler
        "200":
          description: The scheduler
          content: { application/json: { schema: { $ref: "#/components/schemas/Scheduler" } } }
        4XX: *refused
        "503": *later
    put:
      operationId: upsertScheduler
      tags: [schedulers]
      summary: Create or replace a scheduler
      security: *toProduce
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewScheduler" } } }
      responses: *scheduler
    delete:
      operationId: removeScheduler
      tags: [schedulers]
      summary: Remove a scheduler, and its next job unless that is already due
      security: *toProduce
      responses:
        "200":
          description: It is gone
          content: { application/json: { schema: { $ref: "#/components/schemas/RemovedScheduler" } } }
        4XX: *refused
        "503": *later

  /v1/topics/{topic}/events:
    parameters:
      - { name: topic, in: path, required: true, schema: { type: string } }
    post:
      operationId: publishEvents
      tags: [jobs]
      summary: Publish one event, or up to 1,000, to every route that matches
      security: &toPublish [{ clientToken: [publish] }]
      x-audit: false
      parameters: [*idempotencyKey]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/NewEvent"
                - { type: array, maxItems: 1000, items: { $ref: "#/components/schemas/NewEvent" } }
      responses: *added

  /openapi.json:
    servers:
      - *public
      - &admin { url: "http://localhost:8471", description: The admin port }
    get:
      operationId: describe
      tags: [probes]
      summary: This document
      security: []
      responses:
        "200": { description: OpenAPI 3.1, content: { application/json: { schema: { type: object } } } }

  /livez:
    servers: [*admin]
    get:
      operationId: liveness
      tags: [probes]
      summary: Whether the process serves
      security: []
      responses:
        "200": { description: It does, content: &text { text/plain: { schema: { type: string } } } }

  /readyz:
    servers: [*admin]
    get:
      operationId: readiness
      tags: [probes]
      summary: Whether the gateway can store a job
      security: []
      responses:
        "200": { description: Either store takes writes, content: *text }
        "503": { description: "Neither does, or a stop has begun", content: *text }

  /metrics:
    servers: [*admin]
    get:
      operationId: metrics
      tags: [probes]
      summary: Metrics for Prometheus
      security: []
      responses:
        "200": { description: The text format, content: *text }

  /admin/v1/status:
    servers: [*admin]
    get:
      operationId: status
      tags: [admin]
      summary: What is wrong, and the state of each store, source and queue
      description: Answers also with either store down, and waits for none that is known to be.
      security: &asViewer [{ adminToken: [viewer] }]
      responses:
        "200":
          description: The state
          content: { application/json: { schema: { $ref: "#/components/schemas/GatewayStatus" } } }
        "401": *refused
        default: *refused

  /admin/v1/me:
    servers: [*admin]
    get:
      operationId: whoAmI
      tags: [admin]
      summary: The user whose token this is
      security: *asViewer
      responses:
        "200":
          description: The user
          content: { application/json: { schema: { $ref: "#/components/schemas/User" } } }
        4XX: *refused

  /admin/v1/outbox:
    servers: [*admin]
    parameters: &filter
      - &ofQueue { name: queue, in: query, schema: { type: string } }
      - &inState { name: state, in: query, schema: { $ref: "#/components/schemas/RowState" } }
      - &withId { name: id, in: query, description: A job's id, schema: { type: string } }
      - &withName { name: name, in: query, description: A job's name, schema: { type: string } }
      - &withReason { name: reason, in: query, schema: { type: string } }
      - &ofTenant { name: tenant, in: query, description: The tenant whose webhook made the job, schema: { type: string } }
      - &ofGroup { name: group, in: query, description: "A job's group, which is `default` if it names none", schema: { type: string } }
      - &before { name: before, in: query, description: Rows that arrived earlier, schema: &time { type: string, format: date-time } }
      - &asOf { name: asOf, in: query, description: "Rows that were in their state by then, as a count gives it", schema: *time }
      - *after
    get:
      operationId: listRows
      tags: [admin]
      summary: List rows of the outbox
      security: *asViewer
      parameters: [*page]
      responses:
        "200":
          description: One page
          content: { application/json: { schema: { $ref: "#/components/schemas/RowPage" } } }
        "400": *refused
        "401": *refused
        "503": *later
        default: *refused

  /admin/v1/outbox/count:
    servers: [*admin]
    parameters: [*ofQueue, *inState, *withId, *withName, *withReason, *ofTenant, *ofGroup, *before, *asOf]
    get:
      operationId: countRows
      tags: [admin]
      summary: Count the matching rows
      security: *asViewer
      responses:
        "200":
          description: With this `asOf` in its filter, a change spares the rows that enter their state after the count
          content:
            application/json:
              schema:
                type: object
                required: [count, asOf]
                properties:
                  count: { type: integer, format: int64 }
                  asOf: { type: [string, "null"], format: date-time, description: Null if no row matches }
                  without: &without
                    type: string
                    enum: [postgres]
                    description: Postgres is down, so only this gateway's disk was covered. The header `Forebay-Without` says so too
        "400": *refused
        "401": *refused
        "503": *later
        default: *refused

  /admin/v1/outbox/export:
    servers: [*admin]
    parameters: *filter
    get:
      operationId: exportRows
      tags: [admin]
      summary: Export rows with their data
      security: &asOperator [{ adminToken: [operator] }]
      responses:
        "200":
          description: One row on each line
          content: { application/x-ndjson: { schema: { $ref: "#/components/schemas/FullRow" } } }
        "400": *refused
        "401": *refused
        "503": *later
        default: *refused

  /admin/v1/outbox/retry:
    servers: [*admin]
    parameters: *filter
    post:
      operationId: retryRows
      tags: [admin]
      summary: Make the matching rows pending again
      description: >-
        Rows that are past `maxAge` are skipped without `force`, and so are dead letters of a deleted group.
        A row that a failed expression has parked is routed again.
      security: *asOperator
      parameters:
        - &force { name: force, in: query, description: Retries a row that is past `maxAge` too, schema: { type: boolean } }
        - &rawRetry { name: raw, in: query, description: Delivers the whole event in place of a failed route's job, schema: { type: boolean } }
        - &limit { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 1000, default: 1000 } }
      responses: &changes
        "200":
          description: What this call did. While `more` is true, repeat it with `next` as `after`
          content: { application/json: { schema: { $ref: "#/components/schemas/Changes" } } }
        "400": *refused
        "401": *refused
        "503": *later
        default: *refused

  /admin/v1/outbox/discard:
    servers: [*admin]
    parameters: *filter
    post:
      operationId: discardRows
      tags: [admin]
      summary: Delete the matching rows
      description: At least one filter is required.
      security: *asOperator
      parameters: [*limit]
      responses: *changes

  /admin/v1/outbox/{queue}/{seq}:
    servers: [*admin]
    parameters: &row
      - *queue
      - { name: seq, in: path, required: true, schema: { type: integer, format: int64 } }
    get:
      operationId: inspectRow
      tags: [admin]
      summary: One row with its data
      security: *asViewer
      responses:
        "200":
          description: The row
          content: { application/json: { schema: { $ref: "#/components/schemas/FullRow" } } }
        "401": *refused
        "404": *refused
        "503": *later
        default: *refused
    delete:
      operationId: discardRow
      tags: [admin]
      summary: Delete one row
      security: *asOperator
      parameters:
        - &seenAs { name: state, in: query, description: A row in another state gets 409, schema: { $ref: "#/components/schemas/RowState" } }
      responses: &change
        "200":
          description: The row is changed
          content: { application/json: { schema: { $ref: "#/components/schemas/Changes" } } }
        "401": *refused
        "404": *refused
        "409": *refused
        "503": *later
        default: *refused

  /admin/v1/outbox/{queue}/{seq}/retry:
    servers: [*admin]
    parameters: *row
    post:
      operationId: retryRow
      tags: [admin]
      summary: Make one row pending again
      description: >-
        A row that is past `maxAge` gets 409 without `force`. A dead letter of a deleted group gets 404.
        A row whose route makes no job gets 409, or 413 if the job is too large.
      security: *asOperator
      parameters: [*seenAs, *force, *rawRetry]
      responses: *change

  /admin/v1/queues/{queue}/pause:
    servers: [*admin]
    parameters: [*queue]
    post:
      operationId: pauseDrain
      tags: [admin]
      summary: Stop replaying a queue, on every gateway that shares the outbox
      security: *asOperator
      responses: &pause
        "200":
          description: The queue's new state
          content: { application/json: { schema: { $ref: "#/components/schemas/Pause" } } }
        "401": *refused
        "404": *refused
        "503": *later
        default: *refused

  /admin/v1/queues/{queue}/resume:
    servers: [*admin]
    parameters: [*queue]
    post:
      operationId: resumeDrain
      tags: [admin]
      summary: Replay a paused queue again
      security: *asOperator
      responses: *pause

  /admin/v1/queues/{queue}/flush:
    servers: [*admin]
    parameters: [*queue]
    post:
      operationId: flushQueue
      tags: [admin]
      summary: Replay a queue now
      security: *asOperator
      responses:
        "200":
          description: What became of its rows
          content: { application/json: { schema: { $ref: "#/components/schemas/Flush" } } }
        "401": *refused
        "404": *refused
        "503": *later
        default: *refused

  /admin/v1/queues/{queue}/adopt:
    servers: [*admin]
    parameters: [*queue]
    post:
      operationId: adoptBacklog
      tags: [admin]
      summary: Take over the rows that wait for another destination
      description: The path has a backlog as the status names it, or a queue that has only one such backlog.
      security: *asOperator
      parameters:
        - { name: force, in: query, description: Takes the rows in doubt too, schema: { type: boolean } }
      responses:
        "200":
          description: What this call did. Repeat it while `more` is true. `skipped` rows are in doubt
          content:
            application/json:
              schema:
                type: object
                required: [adopted, skipped, more]
                properties:
                  without: *without
                  adopted: { type: integer, format: int64 }
                  skipped: { type: integer, format: int64 }
                  more: { type: boolean }
        "400": *refused
        "401": *refused
        "404": *refused
        "503": *later
        default: *refused

  /admin/v1/queues/{queue}/jobs/{id}:
    servers: [*admin]
    parameters: *oneJob
    get:
      operationId: inspectJob
      tags: [admin]
      summary: Look up a job, as a client would
      security: *asViewer
      responses: *foundJob
    patch:
      operationId: editPriority
      tags: [admin]
      summary: Change a job's priority, as a client would
      security: *asOperator
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewPriority" } } }
      responses: *changedJob

  /admin/v1/queues/{queue}/consumer-groups/{group}/dead-letters:
    servers: [*admin]
    parameters: *inGroup
    get:
      operationId: inspectLetters
      tags: [admin]
      summary: List dead letters, as a consumer would
      security: *asViewer
      parameters: *letterPage
      responses: *letters
    delete:
      operationId: discardLetters
      tags: [admin]
      summary: Delete dead letters, as a consumer would
      security: *asOperator
      parameters: *whichLetters
      responses: *progress

  /admin/v1/queues/{queue}/consumer-groups/{group}/dead-letters/retry:
    servers: [*admin]
    parameters: *inGroup
    post:
      operationId: retryLetters
      tags: [admin]
      summary: Retry dead letters, as a consumer would
      security: *asOperator
      requestBody: *someLetters
      responses: *progress

  /admin/v1/splits:
    servers: [*admin]
    get:
      operationId: listSplits
      tags: [splits]
      summary: The splits whose jobs have not all returned
      security: *asViewer
      responses: &splitList
        "200":
          description: The splits
          content: { application/json: { schema: { $ref: "#/components/schemas/Splits" } } }
        default: *refused
    post:
      operationId: openSplit
      tags: [splits]
      summary: Send some of a queue's jobs, or copies of them, to a temporary queue
      security: *asOperator
      requestBody: &newSplit
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewSplit" } } }
      responses: &split
        "200":
          description: The split
          content: { application/json: { schema: { $ref: "#/components/schemas/Split" } } }
        "400": *refused
        "404": *refused
        "409": *refused
        "503": *later
        default: *refused

  /admin/v1/splits/{id}:
    servers: [*admin]
    parameters: [&id { name: id, in: path, required: true, schema: { type: string } }]
    delete:
      operationId: endSplit
      tags: [splits]
      summary: End a split
      security: *asOperator
      parameters: [&now { name: now, in: query, description: Returns its jobs at once, schema: { type: boolean } }]
      responses: *split

  /admin/v1/splits/{id}/renew:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: renewSplit, tags: [splits], summary: Start a split's lease again, security: *asOperator, x-audit: false, responses: *split }

  /admin/v1/splits/{id}/resume:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: resumeSplit, tags: [splits], summary: Take up a split that has ended, security: *asOperator, responses: *split }

  /v1/splits:
    get: { operationId: listOwnSplits, tags: [splits], summary: The client's splits, security: &toSplit [{ clientToken: [split] }], responses: *splitList }
    post: { operationId: openOwnSplit, tags: [splits], summary: Open a split or a mirror, security: *toSplit, requestBody: *newSplit, responses: *split }

  /v1/splits/{id}:
    parameters: [*id]
    delete: { operationId: endOwnSplit, tags: [splits], summary: End a split, security: *toSplit, parameters: [*now], responses: *split }

  /v1/splits/{id}/renew:
    parameters: [*id]
    post: { operationId: renewOwnSplit, tags: [splits], summary: Start a split's lease again, security: *toSplit, x-audit: false, responses: *split }

  /v1/splits/{id}/resume:
    parameters: [*id]
    post: { operationId: resumeOwnSplit, tags: [splits], summary: Take up a split that has ended, security: *toSplit, responses: *split }

  /v1/splits/{id}/request:
    parameters: [*id]
    post:
      operationId: requestOfOwnSplit
      tags: [splits]
      summary: Make the request that brings a leased job to a local URL
      description: The gateway does not send it.
      security: *toSplit
      x-audit: false
      requestBody: &localTarget
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/LocalTarget" } } }
      responses: &localRequest
        "200":
          description: A webhook as it came, and any other job as a push has it
          content: { application/json: { schema: { $ref: "#/components/schemas/LocalRequest" } } }
        4XX: *refused
        "503": *later

  /admin/v1/splits/{id}/request:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: requestOfSplit, tags: [splits], summary: Make the request for a leased job, security: *asOperator, x-audit: false, requestBody: *localTarget, responses: *localRequest }

  /v1/splits/{id}/lease:
    parameters: [*id]
    post: { operationId: leaseInOwnSplit, tags: [splits], summary: Lease a split's jobs, security: *toSplit, x-audit: false, requestBody: *newJobLease, responses: *leasedJobs }

  /admin/v1/splits/{id}/lease:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: leaseInSplit, tags: [splits], summary: Lease a split's jobs, security: *asOperator, x-audit: false, requestBody: *newJobLease, responses: *leasedJobs }

  /v1/splits/{id}/ack:
    parameters: [*id]
    post: { operationId: ackInOwnSplit, tags: [splits], summary: Complete jobs, security: *toSplit, x-audit: false, requestBody: *ack, responses: *settled }

  /admin/v1/splits/{id}/ack:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: ackInSplit, tags: [splits], summary: Complete jobs, security: *asOperator, x-audit: false, requestBody: *ack, responses: *settled }

  /v1/splits/{id}/nack:
    parameters: [*id]
    post: { operationId: nackInOwnSplit, tags: [splits], summary: Fail an attempt at each job, security: *toSplit, x-audit: false, requestBody: *nack, responses: *settled }

  /admin/v1/splits/{id}/nack:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: nackInSplit, tags: [splits], summary: Fail an attempt at each job, security: *asOperator, x-audit: false, requestBody: *nack, responses: *settled }

  /v1/splits/{id}/give-up:
    parameters: [*id]
    post: { operationId: giveUpInOwnSplit, tags: [splits], summary: Fail jobs for good, security: *toSplit, x-audit: false, requestBody: *giveUp, responses: *settled }

  /admin/v1/splits/{id}/give-up:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: giveUpInSplit, tags: [splits], summary: Fail jobs for good, security: *asOperator, x-audit: false, requestBody: *giveUp, responses: *settled }

  /v1/splits/{id}/extend:
    parameters: [*id]
    post: { operationId: extendInOwnSplit, tags: [splits], summary: Renew jobs' leases, security: *toSplit, x-audit: false, requestBody: *extend, responses: *settled }

  /admin/v1/splits/{id}/extend:
    servers: [*admin]
    parameters: [*id]
    post: { operationId: extendInSplit, tags: [splits], summary: Renew jobs' leases, security: *asOperator, x-audit: false, requestBody: *extend, responses: *settled }

  /admin/v1/events:
    servers: [*admin]
    get:
      operationId: listEvents
      tags: [history]
      summary: Search history, newest first
      description: A search by `text` or `type` stops after some seconds, so a page can be short and still have `next`.
      security: *asViewer
      parameters:
        - { name: source, in: query, description: A source's or a topic's name, schema: { type: string } }
        - { name: tenant, in: query, schema: { type: string } }
        - { name: id, in: query, description: The id that its sender gave, schema: { type: string } }
        - { name: ref, in: query, description: A request's id stands for all its events, schema: { type: string } }
        - { name: type, in: query, schema: { type: string } }
        - { name: outcome, in: query, schema: &outcome { enum: [accepted, duplicate, unmatched, refused, failed] } }
        - { name: since, in: query, schema: &moment { type: string, description: "A time, a date, or an age such as 2h" } }
        - { name: until, in: query, description: Events of this moment are left out, schema: *moment }
        - { name: text, in: query, description: A piece of the body. Letter case counts. It needs an operator, schema: { type: string } }
        - *after
        - *page
      responses:
        "200":
          description: One page
          content: { application/json: { schema: { $ref: "#/components/schemas/EventPage" } } }
        4XX: *refused
        "503": *later

  /admin/v1/events/{ref}:
    servers: [*admin]
    parameters: [{ name: ref, in: path, required: true, schema: { type: string } }]
    get:
      operationId: showEvent
      tags: [history]
      summary: One event with its headers, its body and the present state of its jobs
      security: *asViewer
      responses:
        "200":
          description: The event
          content: { application/json: { schema: { $ref: "#/components/schemas/FullEvent" } } }
        4XX: *refused
        "503": *later

  /admin/v1/events/replay:
    servers: [*admin]
    post:
      operationId: replayEvents
      tags: [history]
      summary: Run events through today's routes again, oldest first
      description: Without `outcome` or `ref` it takes the accepted events. A refused one is verified again.
      security: *asOperator
      parameters: [*idempotencyKey]
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/ReplayOrder" } } }
      responses:
        "200":
          description: What this call did. While `more` is true, repeat it with `next` as `after`
          content: { application/json: { schema: { $ref: "#/components/schemas/Replayed" } } }
        4XX: *refused
        "503": *later

  /admin/v1/events/erase:
    servers: [*admin]
    post:
      operationId: eraseEvents
      tags: [history]
      summary: Delete events from history, and their jobs from the outbox and Redis
      security: &asAdmin [{ adminToken: [admin] }]
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/EraseOrder" } } }
      responses:
        "200":
          description: What this call did. While `more` is true, repeat it with `next` as `after`
          content: { application/json: { schema: { $ref: "#/components/schemas/Erased" } } }
        4XX: *refused
        "503": *later

  /admin/v1/audit:
    servers: [*admin]
    get:
      operationId: listAudit
      tags: [admin]
      summary: Who changed what, newest first
      description: A page ends early once it has about 2 MB.
      security: *asViewer
      parameters:
        - { name: who, in: query, description: A user's or a client's name, schema: { type: string } }
        - { name: action, in: query, description: An `operationId`, schema: { type: string } }
        - *ofQueue
        - { name: id, in: query, description: One of a record's `ids`, schema: { type: string } }
        - { name: ref, in: query, description: A request's id, schema: { type: string } }
        - { name: since, in: query, schema: *moment }
        - { name: until, in: query, description: Records of this moment are left out, schema: *moment }
        - *after
        - *page
      responses:
        "200":
          description: One page
          content: { application/json: { schema: { $ref: "#/components/schemas/AuditPage" } } }
        4XX: *refused
        "503": *later

  /admin/v1/sources/{source}/tenants:
    servers: [*admin]
    parameters: [*source]
    get:
      operationId: listTenants
      tags: [tenants]
      summary: List a source's tenants by name
      security: *asViewer
      parameters:
        - { name: search, in: query, description: A piece of the name in any letter case, schema: { type: string } }
        - *after
        - *page
      responses:
        "200":
          description: One page
          content: { application/json: { schema: { $ref: "#/components/schemas/TenantPage" } } }
        4XX: *refused
        "503": *later
    post:
      operationId: setTenants
      tags: [tenants]
      summary: Add several tenants or replace their secrets, all or none
      security: *asAdmin
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/NewTenants" } } }
      responses:
        "200":
          description: How many were new, and how many were there before
          content:
            application/json:
              schema: { type: object, required: [created, changed], properties: { created: { type: integer }, changed: { type: integer } } }
        4XX: *refused
        "503": *later

  /admin/v1/sources/{source}/tenants/{tenant}:
    servers: [*admin]
    parameters: [*source, *tenant]
    get:
      operationId: showTenant
      tags: [tenants]
      summary: One tenant, without its secrets
      security: *asViewer
      responses: &oneTenant
        "200":
          description: The tenant
          content: { application/json: { schema: { $ref: "#/components/schemas/Tenant" } } }
        4XX: *refused
        "503": *later
    put:
      operationId: setTenant
      tags: [tenants]
      summary: Add a tenant, or replace its secrets
      description: The change is in force on this gateway by the reply, and on the others within 2 s.
      security: *asAdmin
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/TenantSecrets" } } }
      responses: *oneTenant
    delete:
      operationId: removeTenant
      tags: [tenants]
      summary: Remove a tenant. Its jobs and its events stay
      security: *asAdmin
      responses:
        "200":
          description: It is gone
          content:
            application/json:
              schema:
                type: object
                required: [source, tenant, removed]
                properties: { source: { type: string }, tenant: { type: string }, removed: { const: true } }
        4XX: *refused
        "503": *later

  /admin/v1/tenants/reencrypt:
    servers: [*admin]
    post:
      operationId: reencryptTenants
      tags: [tenants]
      summary: Encrypt up to 1,000 tenants' secrets under the first key of `secretsKey`
      description: It answers 409 `key_not_shared` while another gateway lacks that key.
      security: *asAdmin
      parameters: [*after]
      responses:
        "200":
          description: What this call did. While `more` is true, repeat it with `next` as `after`
          content: { application/json: { schema: { $ref: "#/components/schemas/Reencrypted" } } }
        4XX: *refused
        "503": *later

components:
  securitySchemes:
    clientToken: { type: http, scheme: bearer, description: One of a client's `tokens` }
    adminToken: { type: http, scheme: bearer, description: "`admin.token`, or one of the `tokens` under `admin.users`" }

  responses:
    Refused:
      description: A refusal. Its `code` says which
      content: &problem { application/problem+json: { schema: { $ref: "#/components/schemas/Problem" } } }
    TryLater:
      description: Send the request again later
      headers:
        Retry-After: { required: true, description: Seconds, schema: { type: integer } }
      content: *problem

  schemas:
    NewJob:
      type: object
      required: [name]
      additionalProperties: false
      properties:
        name: { type: string, maxLength: 1024 }
        data: { description: Any JSON value. It reaches Redis byte for byte, default: {} }
        opts: { $ref: "#/components/schemas/JobOptions" }
    NewFlow:
      type: object
      description: Up to 5,000 jobs in all
      required: [name, queueName]
      additionalProperties: false
      properties:
        name: { type: string, maxLength: 1024 }
        queueName: { type: string }
        prefix: { type: string, description: "If given, it must be the queue's own" }
        data: { default: {} }
        opts: { $ref: "#/components/schemas/JobOptions" }
        children: { type: array, items: { $ref: "#/components/schemas/NewFlow" } }
    NewEvent:
      type: object
      required: [data]
      additionalProperties: false
      properties:
        data: { description: Any JSON value }
        id: { type: string, description: A repeat with the same id fills only the gaps }
        name: { type: string, description: The topic's unless set }
        opts: { $ref: "#/components/schemas/JobOptions" }
    JobOptions:
      type: object
      description: >-
        BullMQ's names and units. A stream and RedisQ take `jobId`, `delay` and `priority` only. The gateway also takes
        `null` for an absent option, `[]` for an empty object, and most numbers in quotes
      additionalProperties: false
      properties:
        jobId: { type: string, maxLength: 256, description: "Not a plain integer, and with no `:` or exactly two" }
        delay: &delay { type: number, description: "Milliseconds. With 0 or less, the job is ready at once" }
        timestamp: { type: number, minimum: 0, description: Epoch milliseconds }
        priority: { type: integer, minimum: 0, description: "Lower runs first. BullMQ takes up to 2097151" }
        group:
          type: object
          description: For a queue with `groups`
          required: [id]
          properties: { id: { type: [string, integer] }, priority: { type: integer, minimum: 0 } }
        lifo: { type: boolean }
        attempts: { type: number }
        backoff:
          oneOf:
            - &backoffDelay { type: number, description: Milliseconds }
            - const: false
            - type: object
              required: [type]
              additionalProperties: true
              properties:
                type: { type: string, minLength: 1, description: "`fixed`, `exponential`, or one of the worker's own" }
                delay: *backoffDelay
                jitter: { type: number, minimum: 0, maximum: 1 }
        removeOnComplete: &retention
          oneOf:
            - type: boolean
            - &whole { type: integer, format: int64 }
            - type: object
              properties: { age: { type: number, description: Seconds }, count: *whole, limit: *whole }
        removeOnFail: *retention
        keepLogs: &count { type: integer, format: int64, minimum: 0 }
        stackTraceLimit: { type: number }
        sizeLimit: { type: number, minimum: 0 }
        deduplication: &deduplication
          type: [object, boolean]
          description: "`false` turns the queue's default off"
          required: [id]
          properties:
            id: { type: [string, integer], minLength: 1, maxLength: 1024 }
            ttl: { type: integer, format: int64, description: Milliseconds }
            extend: { type: boolean }
            replace: { type: boolean }
            reschedule: { type: boolean }
            keepLastIfActive: { type: boolean }
        debounce: *deduplication
        failParentOnFailure: &ofChild { type: boolean, description: "For a child in a flow, which may have one of these four" }
        continueParentOnFailure: *ofChild
        ignoreDependencyOnFailure: *ofChild
        removeDependencyOnFailure: *ofChild
        telemetry:
          type: object
          properties: { metadata: { type: string }, omitContext: { type: boolean } }
    Status:
      type: string
      enum: [enqueued, deferred, duplicate, expired, parked, failed, published, dropped, unmatched]
    Reason:
      type: string
      description: Why a job did not go straight into Redis
      enum:
        [redis_oom, redis_memory_high, redis_timeout, redis_unavailable, backlog, queue_full, outbox_always,
         outbox_unavailable, overloaded, job_too_large, wrong_key_type, expression_failed, too_old, scheduled,
         rate_limited, grouped, too_many_priorities, dead_letter, unknown_group, undeliverable, disk_full, damaged,
         unreadable, flow_refused]
    Result:
      type: object
      description: An event that no route took has no id or queue
      required: [status]
      properties:
        id: { type: string }
        queue: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        reason: { $ref: "#/components/schemas/Reason" }
        index: { type: integer, description: "In a list: the job's place in the request" }
        route: { type: string, description: "For a webhook or a topic: the route's id" }
        subscribers: { type: integer, description: How many a published message reached }
        children: { type: array, items: { $ref: "#/components/schemas/Result" }, description: For a flow }
        state: { type: string, description: "With `wait`: as in a lookup, or `unknown`" }
        returnvalue: { description: "With `wait`, if it has completed" }
        failedReason: { type: string, description: "With `wait`, if it has failed" }
        withheld: { type: array, items: { type: string }, description: "Either of those, if the job may be another client's" }
    Results:
      type: object
      required: [jobs]
      properties:
        jobs: &jobs { type: array, items: { $ref: "#/components/schemas/Result" } }
    Job:
      type: object
      required: [id, queue, state]
      properties:
        id: { type: string }
        queue: { type: string }
        state:
          type: string
          description: The first three are in the outbox, and the rest in Redis
          enum: [deferred, parked, expired, waiting, prioritized, delayed, active, completed, failed, waiting-children]
        name: { type: string }
        data: {}
        timestamp: &epoch { type: integer, format: int64, minimum: 0, description: Epoch milliseconds }
        delay: *delay
        priority: { type: integer }
        reason: { $ref: "#/components/schemas/Reason" }
        group: { type: string }
        split: { type: string, description: "The id of the split that has the job, or that takes it at its replay" }
        attemptsMade: *count
        processedOn: *epoch
        finishedOn: *epoch
        returnvalue: {}
        failedReason: { type: string }
        progress: {}
        logs: { type: array, items: { type: string }, description: "The last 1,000 lines, or 1 MB" }
        logCount: *count
        removed: { const: true, description: "With `wait`: the job is gone, and only its last event is known" }
        withheld: &withheld { type: array, items: { type: string }, description: "For a viewer: the fields that are left out or cut short" }
    Cancelled:
      type: object
      required: [id, queue, state]
      properties: { id: { type: string }, queue: { type: string }, state: { enum: [cancelled, removed] } }
    NewPriority:
      type: object
      required: [priority]
      properties:
        priority: { type: integer, minimum: 0, maximum: 2097151 }
        lifo: { type: boolean, description: Puts the job ahead of its new equals }
    ChangedJob:
      type: object
      required: [id, queue]
      properties: { id: { type: string }, queue: { type: string }, priority: { type: integer } }
    ByName:
      type: object
      properties: { name: { type: string } }
    WhichLetters:
      type: object
      properties:
        name: { type: string }
        from: { type: string, description: Only those from this `entry` on }
        through: { type: string, description: Only those up to this `entry` }
    Progress:
      type: object
      required: [changed, more]
      properties: { changed: *count, more: { type: boolean, description: The time ran out; ask again } }
    JobPage:
      type: object
      required: [jobs, next]
      properties:
        jobs:
          type: array
          items:
            type: object
            required: [id, name, priority, timestamp, store, reason]
            properties:
              id: { type: string }
              name: { type: string }
              priority: { type: integer }
              timestamp: *epoch
              store: { enum: [redis, outbox] }
              reason: { type: [string, "null"], description: "Why it is in the outbox, or why it failed" }
              group: { type: string }
        next: &next { type: [string, "null"], description: "Null at the end" }
    Counts:
      type: object
      required: [waiting, active, delayed, exact, priorities]
      properties: &countFields
        waiting: *count
        active: *count
        delayed: *count
        waitingChildren: &ofQueue { type: integer, format: int64, description: "In Redis. Only for a whole queue" }
        completed: *ofQueue
        failed: *ofQueue
        exact: { type: boolean, description: False if there were too many jobs or priorities to count them all }
        priorities:
          type: array
          items: &ofPriority
            type: object
            required: [priority, deferred]
            properties:
              priority: { type: integer }
              waiting: { type: integer, format: int64, description: In both stores }
              deferred: &deferred { type: integer, format: int64, description: Ready jobs in the outbox }
    Duration:
      type: [string, integer]
      description: Text with a unit, such as 30s, or milliseconds
    Rate:
      type: object
      required: [max]
      properties: &rateFields
        max: { type: integer, minimum: 1, maximum: 1000000000 }
        duration: &duration { $ref: "#/components/schemas/Duration" }
    Concurrency:
      type: object
      required: [concurrency]
      properties: { concurrency: { type: integer, minimum: 1, maximum: 10000 } }
    Hold:
      type: object
      required: [duration]
      properties: { duration: *duration }
    GroupLimit:
      type: object
      required: [id, heldUntil, rateLimit, concurrency, onFailure]
      properties: &limitFields
        id: { type: string }
        heldUntil: { type: [string, "null"], format: date-time }
        rateLimit: { type: [object, "null"], properties: *rateFields }
        concurrency: &concurrency { type: [integer, "null"], description: The most unfinished jobs in Redis }
        onFailure: { type: string, enum: [continue, hold] }
    Group:
      type: object
      required: [id, heldUntil, rateLimit, concurrency, onFailure, waiting, active, delayed, exact, priorities, unfinished, waitsFor, job]
      properties:
        <<: [*limitFields, *countFields]
        unfinished: &unfinished { type: [integer, "null"], description: "Jobs that count against the concurrency; null without one" }
        waitsFor: &waitsFor
          type: [string, "null"]
          enum: [failure, hold, rate_limit, concurrency, turn, null]
          description: What keeps its ready jobs in the outbox. Null if it has none there, and no failed job holds it
        job: &slotJob { type: [string, "null"], description: "The id of the failed job that holds it, or else of an unfinished one" }
    Groups:
      type: object
      required: [count, limited, failed, largest]
      properties:
        count: { type: integer, description: Groups with ready jobs in the outbox }
        limited: { type: integer, description: Those that are held or have used up their rate }
        failed: { type: integer, description: Those of the limited ones that a failed job holds }
        largest:
          type: array
          description: The largest, and the largest of the limited and of the failed ones
          items:
            type: object
            required: [id, deferred, limited, concurrency, unfinished, waitsFor, job]
            properties:
              id: { type: string }
              deferred: *deferred
              limited: { type: boolean }
              concurrency: *concurrency
              unfinished: *unfinished
              waitsFor: *waitsFor
              job: *slotJob
    ConsumerGroup:
      type: object
      required: [name, lag, lagExact, lagSeconds, leased, unacknowledgedSeconds, retrying, deadLetters]
      properties:
        name: { type: string }
        lag: { type: integer, format: int64, description: Events in Redis that it has yet to read }
        lagExact: { type: boolean, description: False if the lag is only at least that }
        lagSeconds: { type: number, description: How long the oldest of them has been there }
        leased: *count
        unacknowledgedSeconds: { type: number, description: "How long a native group has had its first pending event; else 0" }
        retrying: *count
        deadLetters: *count
    ConsumerGroups:
      type: object
      required: [groups]
      properties:
        groups: &groupList { type: array, items: { $ref: "#/components/schemas/ConsumerGroup" } }
    Start:
      type: object
      properties:
        from: { type: string, default: beginning, description: "`beginning`, `now`, or a time as in RFC 3339" }
    Deleted:
      type: object
      required: [name]
      properties: { name: { type: string } }
    NewLease:
      type: object
      properties: &leaseFields
        max: { type: integer, minimum: 1, maximum: 1000, default: 1 }
        wait: { $ref: "#/components/schemas/Duration", description: Up to 60s }
    Lease:
      type: object
      required: [leaseSeconds, events]
      properties:
        leaseSeconds: { type: number }
        events:
          type: array
          items:
            type: object
            required: [id, name, data, timestamp, priority, attempt, receipt]
            properties:
              <<: &eventFields
                id: { type: string }
                name: { type: string }
                data: {}
                timestamp: *epoch
                priority: { type: integer }
              attempt: { type: integer, minimum: 1 }
              receipt: { type: string }
    NewJobLease:
      type: object
      properties:
        <<: *leaseFields
        children: { type: boolean, description: A parent comes with what has become of its children }
    JobLease:
      type: object
      required: [leaseSeconds, jobs]
      properties:
        leaseSeconds: { type: number }
        jobs:
          type: array
          items:
            type: object
            required: [id, name, data, timestamp, priority, attempt, receipt]
            properties:
              <<: *eventFields
              attempt: { type: integer, minimum: 1 }
              receipt: { type: string }
              childrenValues: { type: object, additionalProperties: true, description: "For a parent: each result, by its child's key" }
              childrenTooLarge: { const: true, description: "In place of these two, if they have over 8 MB" }
              ignoredChildrenFailures: { type: object, additionalProperties: { type: string } }
    Receipts:
      type: object
      required: [receipts]
      properties:
        receipts: &receipts { type: array, maxItems: 1000, items: { type: string } }
    GiveUp:
      type: object
      required: [receipts]
      properties: { receipts: *receipts, error: &error { type: string, description: Cut at 4096 characters } }
    Nack:
      type: object
      required: [receipts]
      properties: { receipts: *receipts, error: *error, delay: *duration }
    Ack:
      type: object
      required: [receipts]
      properties:
        receipts: *receipts
        result: { description: "Any JSON, for each of the jobs" }
        results: { type: array, items: {}, description: "In place of `result`, one for each receipt" }
    Extend:
      type: object
      required: [receipts]
      properties:
        receipts: *receipts
        progress: { description: Any JSON }
        log: { type: string, description: "A line for each job's log, cut at 4096 characters" }
    Settled:
      type: object
      required: [changed, stale]
      properties:
        changed: *count
        stale: { type: array, items: { type: string }, description: The receipts that hold no lease any more }
        unfinished: { type: array, items: { type: string }, description: "For an ack of jobs: the parents whose children made the attempt fail" }
        redisFull: { const: true, description: "The leases are renewed, but Redis had no room for the progress or the log" }
    NewScheduler:
      type: object
      description: It has either `pattern` or `every`
      properties:
        pattern: { type: string, description: "Cron, with five fields, or six with seconds first" }
        every: *duration
        offset: *duration
        tz: { type: string }
        limit: { type: integer, minimum: 1 }
        startDate: &date { type: [integer, string], format: int64, description: "Epoch milliseconds, or a time as in RFC 3339" }
        endDate: *date
        immediately: { type: boolean }
        template:
          type: object
          properties: { name: { type: string }, data: {}, opts: { $ref: "#/components/schemas/JobOptions" } }
    Scheduler:
      type: object
      required: [id, name, next, jobId, iterationCount, template]
      properties:
        id: { type: string }
        name: { type: string }
        next: { type: integer, format: int64, description: "When its latest job is due. Once the schedule has ended, that is past" }
        jobId: { type: string, description: That job's }
        iterationCount: *count
        pattern: { type: string }
        every: *count
        offset: *count
        tz: { type: string }
        limit: *count
        startDate: *epoch
        endDate: *epoch
        template:
          type: object
          required: [name, data, opts]
          properties: { name: { type: string }, data: {}, opts: { type: object, additionalProperties: true } }
    Schedulers:
      type: object
      required: [schedulers, next]
      properties: { schedulers: { type: array, items: { $ref: "#/components/schemas/Scheduler" } }, next: *next }
    RemovedScheduler:
      type: object
      required: [id]
      properties: { id: { type: string } }
    DeadLetters:
      type: object
      required: [events, next, total, last]
      properties:
        events:
          type: array
          items:
            type: object
            required: [id, name, timestamp, priority, attempts, failedAt, entry]
            properties: { <<: *eventFields, attempts: *count, error: { type: string }, failedAt: *epoch, entry: { type: string }, withheld: *withheld }
        next: *next
        total: { type: integer, format: int64, description: The group's dead letters of any name }
        last: { type: [string, "null"], description: The `entry` of the newest of those }
    ProblemCode:
      type: string
      enum:
        [bad_request, invalid_header, invalid_json, invalid_job, too_many_jobs, unauthorized, invalid_signature,
         forbidden, not_found, unknown_job, unknown_queue, unknown_row, unknown_source, method_not_allowed,
         request_timeout, job_active, job_finished, job_linked, row_expired, row_in_doubt, row_pending,
         body_too_large, job_too_large, url_too_long, rate_limited, headers_too_large, internal_error, unavailable,
         overloaded, schema_violation, unknown_topic, unknown_split, split_ended, too_many_splits, unsupported,
         unknown_group, too_many_groups, wrong_state, history_off, unknown_event, expression_failed, route_declined,
         route_gone, fetch_failed, unknown_tenant, tenant_unavailable, tenants_off, key_not_shared, invalid_flow,
         unknown_scheduler]
    Problem:
      type: object
      description: RFC 9457. Match on `code`; `detail` is for people
      required: [title, status, code, detail]
      properties:
        title: { type: string }
        status: { type: integer }
        code: { $ref: "#/components/schemas/ProblemCode" }
        detail: { type: string }
        field: { type: string, description: "The field or header at fault, if it is one" }
        inDoubt: { const: true, description: "On the admin port: the change may have been applied all the same" }
        jobs: *jobs

    GatewayStatus:
      type: object
      required: [ready, user, gateway, findings, losses, redis, outbox, postgres, disk, history, tenants, sources, queues, pushes, splits, totals]
      properties:
        ready: { type: boolean }
        user: { $ref: "#/components/schemas/User" }
        gateway:
          type: object
          required: [id, host, uptimeSeconds]
          properties:
            id: { type: string, description: New with each start }
            host: { type: [string, "null"], description: The variable HOSTNAME }
            uptimeSeconds: { type: number }
        findings: { type: array, items: { $ref: "#/components/schemas/Finding" }, description: The gravest first }
        losses: { type: array, items: { type: string }, description: "What is lost, in sentences. The first is the answer" }
        redis: { type: array, items: { $ref: "#/components/schemas/RedisStatus" } }
        outbox:
          type: object
          description: Postgres if that is configured, and otherwise the disk
          required: [current, readSecondsAgo]
          properties:
            current: &current { type: boolean, description: Whether the queues' figures of the outbox are up to date }
            readSecondsAgo: &read { type: [number, "null"], description: Their age. Null while they are unknown }
        postgres:
          type: [object, "null"]
          required: [server, up, fault, current, readSecondsAgo]
          properties:
            server: { type: string }
            up: { type: boolean }
            fault: &fault { type: [string, "null"], description: The cause in words }
            current: *current
            readSecondsAgo: *read
        disk:
          type: [object, "null"]
          required: [path, up, fault, full, usedBytes, limitBytes, rows]
          properties:
            path: { type: string }
            up: { type: boolean }
            fault: *fault
            full: { type: boolean }
            usedBytes: { type: integer, format: int64 }
            limitBytes: { type: integer, format: int64, description: "By `maxSize`, or by what the file system has left" }
            rows: { type: integer, format: int64, description: In any state }
        history:
          type: [object, "null"]
          description: Events since this gateway's start
          required: [recorded, unrecorded, buffered, fault]
          properties: { recorded: *count, unrecorded: *count, buffered: *count, fault: *fault }
        tenants:
          type: [object, "null"]
          description: What this gateway has of the tenants. Null while no source has any
          required: [loaded, fault, sources, keys, unreadable]
          properties:
            loaded: { type: boolean, description: Whether it has read them all since its start }
            fault: *fault
            sources:
              type: array
              items:
                type: object
                required: [source, tenants, configured]
                properties: { source: { type: string }, tenants: *count, configured: { type: boolean } }
            keys:
              type: array
              description: Those of `secretsKey` in order, and then those that it lacks
              items:
                type: object
                required: [id, tenants, configured]
                properties: { id: { type: string }, tenants: *count, configured: { type: boolean } }
            unreadable: *count
        sources: { type: array, items: { $ref: "#/components/schemas/SourceStatus" } }
        queues: { type: array, items: { $ref: "#/components/schemas/QueueStatus" } }
        pushes: { type: array, items: { $ref: "#/components/schemas/PushStatus" } }
        splits: &splits { type: array, items: { $ref: "#/components/schemas/Split" } }
        totals:
          type: object
          description: Jobs since this gateway's start
          required: [enqueued, deferred, replayed, failed]
          properties: { enqueued: *count, deferred: *count, replayed: *count, failed: *count }
    Finding:
      type: object
      description: Match on `code`; `title`, `cause` and `remedy` are for people
      required: [code, severity, title, about, names, count, cause, remedy, shared]
      properties:
        code: { type: string }
        severity: { enum: [critical, warning, info] }
        title: { type: string }
        about: { enum: [source, topic, queue, path, server, gateway] }
        names: { type: array, items: { type: string }, description: Up to 20 of what it is about }
        count: { type: [integer, "null"], format: int64, description: "The requests, jobs, keys or events concerned" }
        cause: { type: string }
        remedy: { type: string }
        withheld: *withheld
        shared: { type: boolean, description: "True if it is read from the stores, and false if it is this gateway's own" }
    PushStatus:
      type: object
      description: This gateway's pushes of one queue, since its start
      required:
        [queue, endpoint, state, fault, running, concurrency, completed, failed, throttled, failedInARow, latencySeconds,
         lastError, lastErrorSecondsAgo]
      properties:
        queue: { type: string }
        endpoint: { type: string, description: Without its path }
        state: { enum: [starting, pushing, throttled, unreachable, waiting_for_redis] }
        fault: *fault
        running: *count
        concurrency: { type: integer, description: Over all gateways }
        completed: *count
        failed: *count
        throttled: *count
        failedInARow: *count
        latencySeconds: { type: [number, "null"], description: A moving average of about the last 50 }
        lastError: { type: [string, "null"] }
        lastErrorSecondsAgo: { type: [number, "null"] }
    SourceStatus:
      type: object
      description: Requests since this gateway's start
      required: [source, accepted, duplicate, unmatched, refused, failed, takenSecondsAgo, refusedSecondsAgo]
      properties:
        source: { type: string }
        accepted: *count
        duplicate: *count
        unmatched: { type: integer, format: int64, description: "No route took it, or it was a handshake" }
        refused: { type: integer, format: int64, description: With 4xx }
        failed: { type: integer, format: int64, description: With 5xx }
        takenSecondsAgo: { type: [number, "null"], description: Since the last of the first three }
        refusedSecondsAgo: { type: [number, "null"], description: Since the last of the other two }
    RedisStatus:
      type: object
      required:
        [server, up, fault, spilling, usedBytes, limitBytes, spillAbovePercent, resumeBelowPercent, evicting, idempotency]
      properties:
        server: { type: string }
        up: { type: boolean }
        fault: *fault
        spilling: { type: boolean }
        usedBytes: { type: integer, format: int64, description: 0 if unknown }
        limitBytes: { type: integer, format: int64, description: 0 if unknown }
        spillAbovePercent: { type: integer }
        resumeBelowPercent: { type: integer }
        evicting: { type: boolean, description: Whether its maxmemory-policy lets it delete keys }
        idempotency:
          type: object
          description: The idempotency records of this gateway's queues on the server, as its sweep last found them
          required: [records, bytes, forgotten, forgetAbovePercent]
          properties:
            records: &countOrUnknown { type: [integer, "null"], format: int64, minimum: 0 }
            bytes: &estimate { type: [integer, "null"], format: int64, description: An estimate of their memory }
            forgotten: { type: integer, format: int64, description: Given up early by this gateway since its start }
            forgetAbovePercent: { type: [integer, "null"], description: Null if none is ever given up }
    QueueStatus:
      type: object
      description: What comes from the outbox is null until this gateway has read it
      required:
        [queue, known, type, pending, oldestAgeSeconds, held, heldAgeSeconds, scheduled, parked, expired, paused,
         behind, obstructed, stalled, unconfirmed, inRedis, idempotency]
      properties:
        queue: { type: string }
        known: { type: boolean, description: Whether this gateway's configuration covers the queue }
        destination: { type: string, description: "Only for another destination's backlog: where its rows were going" }
        type: { enum: [bullmq, stream, redisq, pubsub, null] }
        pending: { type: [integer, "null"], format: int64, description: Rows that wait for a store's state }
        oldestAgeSeconds: { type: [number, "null"] }
        held: { type: [integer, "null"], format: int64, description: "Rows that wait for a delay, a window or a rate limit" }
        heldAgeSeconds: { type: [number, "null"], description: Of the oldest that is ready }
        scheduled: { type: [integer, "null"], format: int64, description: Those of the held rows that wait for a delay }
        priorities: { type: array, items: *ofPriority, description: "With a window: the 20 most urgent" }
        groups: { $ref: "#/components/schemas/Groups" }
        consumerGroups: *groupList
        parked: *countOrUnknown
        expired: *countOrUnknown
        paused: { type: [boolean, "null"] }
        behind: { type: boolean, description: Whether a pending row is 5 s late }
        obstructed: { type: boolean, description: Whether its Redis takes none of its jobs now }
        stalled: { type: boolean }
        unconfirmed:
          type: [string, "null"]
          description: Why the queue's wait for replicas or the disk fails, if it does
        idempotency:
          type: object
          description: Its idempotency records in Redis, as the sweep last found them
          required: [records, bytes]
          properties: { records: *countOrUnknown, bytes: *estimate }
        inRedis: &inRedis
          type: [object, "null"]
          description: Four counts for BullMQ and RedisQ, `length` for a stream, or null if Redis gave none
          properties: { waiting: *count, active: *count, delayed: *count, failed: *count, length: *count }
    RowState:
      type: string
      enum: [pending, scheduled, parked, expired]
    Row:
      type: object
      required: [queue, seq, state, reason, id, name, tenant, group, bytes, arrivedAt, inDoubt]
      properties: &rowFields
        queue: { type: string }
        seq: { type: integer, format: int64 }
        state: { $ref: "#/components/schemas/RowState" }
        reason: { type: [string, "null"] }
        id: { type: string }
        name: { type: string }
        tenant: { type: [string, "null"] }
        group: { type: string }
        bytes: *count
        arrivedAt: { type: string, format: date-time }
        inDoubt: { type: boolean, description: Whether Redis may hold the job too }
    FullRow:
      type: object
      required: [queue, seq, state, reason, id, name, tenant, group, bytes, arrivedAt, inDoubt]
      properties:
        <<: *rowFields
        opts: { type: object }
        data: { type: string, description: The exact text of the job's JSON }
        source: { type: string, description: Where the event of a failed route came from }
        topic: { type: string }
        route: { type: string, description: The route that failed }
        error: { type: string, description: Why a route could not make the job as configured }
        expiry: { type: string, description: "Why an expired row has expired, in words" }
        withheld: *withheld
    RowPage:
      type: object
      required: [rows, next]
      properties:
        without: *without
        rows: { type: array, items: { $ref: "#/components/schemas/Row" } }
        next: *next
    Changes:
      type: object
      required: [changed, skipped, more, next, refused]
      properties:
        without: *without
        changed: *count
        skipped: *count
        more: { type: boolean }
        next: *next
        refused:
          type: object
          description: The skipped rows by the problem that each would get alone, but for those that changed meanwhile
          properties:
            { row_expired: *count, row_in_doubt: *count, unknown_group: *count, expression_failed: *count,
              route_declined: *count, route_gone: *count, job_too_large: *count, unavailable: *count }
        routed: { type: integer, description: Of a retry. The changed rows whose route ran again }
        raw: { type: integer, description: Of a retry. The changed rows that go without their route }
    Pause:
      type: object
      required: [queue, paused]
      properties:
        queue: { type: string }
        paused: { type: boolean }
        onlyHere: { type: boolean, description: "It applies to this gateway's disk, and to no other gateway" }
        without: *without
    Flush:
      type: object
      required: [requeued, failed, skipped, expired, held, more]
      properties:
        without: *without
        requeued: *count
        failed: *count
        skipped: *count
        expired: *count
        held: { type: integer, format: int64, description: Kept back by the queue's waiting limit or a group's limit }
        more: { type: boolean, description: The time ran out while rows still moved; ask again }
    NewSplit:
      type: object
      description: It needs `match`, `when` or `mirror`
      required: [queue]
      properties:
        queue: { type: string }
        match: &match { type: object, additionalProperties: { type: string }, description: RE2 by top-level field }
        when: &when { type: [string, "null"], description: jq }
        mirror: { type: boolean, default: false, description: "Takes copies, and leaves the jobs to the queue's workers" }
        lease: { type: string, default: 30s, description: From 1s to 12h }
        drainTimeout: { type: string, default: 30s, description: From the end until unfinished jobs return }
    Split:
      type: object
      required: [id, queue, mirror, owner, ownerPort, temporaryQueue, prefix, state, leaseSeconds, returnsInSeconds]
      properties:
        id: { type: string }
        queue: { type: string }
        mirror: { type: boolean }
        owner: { type: [string, "null"], description: The user or the client that opened it. Null if an earlier release did }
        ownerPort: { enum: [admin, public, null] }
        temporaryQueue: { type: [string, "null"], description: Null if this gateway does not know the queue }
        prefix: { type: [string, "null"] }
        state: { type: string, enum: [open, ended, returning] }
        leaseSeconds: { type: number }
        returnsInSeconds: { type: number, description: Unless it is renewed }
        filter: { type: object, properties: { match: *match, when: *when } }
        inRedis: *inRedis
        withheld: *withheld
    LocalTarget:
      type: object
      required: [job, to]
      properties:
        job: { type: string, description: Its id }
        to: { type: string, description: An http or https URL }
        secret: { type: [string, "null"], description: Signs the request. It is neither stored nor logged }
        asJob: { type: boolean, default: false, description: Gives a webhook's job as a push has it }
    LocalRequest:
      type: object
      required: [method, url, headers, bodyBase64]
      properties:
        method: { type: string }
        url: { type: string }
        headers: { type: object, additionalProperties: { type: string }, description: With a character for each byte }
        bodyBase64: { type: string }
    Splits:
      type: object
      required: [splits]
      properties: { splits: *splits }

    Event:
      type: object
      required: &ofEvent [ref, kind, source, tenant, id, type, receivedAt, outcome, refusal, bytes, jobs]
      properties: &event
        ref: { type: string, description: "Its request's id, and in a batch a dot and its index" }
        kind: { enum: [webhook, topic] }
        source: { type: string }
        tenant: &optionalText { type: [string, "null"] }
        id: *optionalText
        type: *optionalText
        receivedAt: *time
        outcome: *outcome
        refusal: { type: [string, "null"], description: The check that its request failed }
        bytes: { type: [integer, "null"], description: Of its body. Null if that is not kept }
        jobs: { type: array, items: { $ref: "#/components/schemas/EventJob" } }
    EventJob:
      type: object
      description: Only the lookup of one event gives `state` and what follows it
      required: [queue, route, id, status]
      properties:
        queue: { type: string }
        route: { type: string }
        id: { type: string }
        status: { $ref: "#/components/schemas/Status" }
        reason: { $ref: "#/components/schemas/Reason" }
        replayedAt: *time
        state: { type: string, description: "As in a job's lookup, or gone, streamed, none or unknown" }
        attemptsMade: { type: integer }
        processedOn: { type: integer, format: int64 }
        finishedOn: { type: integer, format: int64 }
        failedReason: { type: string }
        withheld: *withheld
    FullEvent:
      type: object
      required: *ofEvent
      properties:
        <<: *event
        detail: { type: [string, "null"], description: The refusal in words }
        redacted: { type: boolean }
        method: { type: string, description: Absent for POST }
        headers: { type: object }
        query: { type: object }
        body: { description: "As in the envelope, if it is JSON or a form" }
        rawBody: { type: string }
        rawBodyBase64: { type: string }
        withheld: *withheld
    EventPage:
      type: object
      required: [events, next, gaps]
      properties:
        events: { type: array, items: { $ref: "#/components/schemas/Event" } }
        next: *next
        gaps: &gaps { type: array, items: { $ref: "#/components/schemas/Gap" }, description: Up to 100 }
    Gap:
      type: object
      description: Events that history lacks, among which some may match
      required: [source, reason, since, until, count]
      properties:
        source: { type: [string, "null"], description: Null if it may be any }
        reason: { enum: [buffer_full, internal_error, gateway_silent, refusals_capped, refusals_evicted] }
        since: *time
        until: { type: [string, "null"], format: date-time }
        count: { type: [integer, "null"], format: int64, description: "Null if it is unknown, and perhaps 0" }
    TenantSecrets:
      type: object
      required: [secrets]
      properties:
        secrets: &secrets
          type: [array, string]
          description: Any of them verifies a request
          minItems: 1
          maxItems: 8
          items: { type: string, maxLength: 4096 }
          writeOnly: true
    NewTenants:
      type: object
      required: [tenants]
      properties:
        tenants:
          type: array
          maxItems: 1000
          items: { type: object, required: [tenant, secrets], properties: { tenant: { type: string }, secrets: *secrets } }
    Tenant:
      type: object
      required: [source, tenant, path, createdAt, updatedAt, key, fault]
      properties:
        source: { type: string }
        tenant: { type: string }
        path: { type: string, description: Of its webhooks on the public port }
        createdAt: *time
        updatedAt: *time
        key: { type: string, description: The id of the key that its secrets are encrypted under }
        fault: { type: [string, "null"], description: Why this gateway cannot verify its webhooks }
        created: { type: boolean, description: "In the reply to a PUT, whether the tenant is new" }
    TenantPage:
      type: object
      required: [tenants, next]
      properties:
        tenants: { type: array, items: { $ref: "#/components/schemas/Tenant" } }
        next: *next
    Reencrypted:
      type: object
      required: [key, changed, unreadable, more, next]
      properties:
        key: { type: string }
        changed: *count
        unreadable: { type: integer, format: int64, description: Tenants whose secrets no key of this gateway decrypts }
        more: { type: boolean }
        next: *next
    EraseOrder:
      type: object
      description: The filter is that of a search, and needs at least one condition
      properties: &order
        source: { type: string }
        tenant: { type: string }
        id: { type: string }
        ref: { type: string }
        type: { type: string }
        outcome: *outcome
        since: *moment
        until: *moment
        text: { type: string }
        dryRun: { type: boolean }
        after: *optionalText
        limit: { type: integer, minimum: 1, description: The most events for this call }
    ReplayOrder:
      type: object
      properties:
        <<: *order
        route: { type: string, description: Makes only the jobs of the routes with this id }
    Replayed:
      type: object
      required: [matched, replayed, more, next, skipped, jobs, gaps]
      properties:
        matched: *count
        replayed: { type: integer, format: int64, description: Events that made a new job }
        more: { type: boolean }
        next: *next
        skipped: { type: object, additionalProperties: *count, description: The other events by why }
        jobs: { type: object, additionalProperties: *count, description: The jobs by status }
        gaps: *gaps
    Erased:
      type: object
      required: [matched, erased, more, next, removedJobs, pendingJobs, unreached, gaps]
      properties:
        matched: *count
        erased: *count
        more: { type: boolean }
        next: *next
        removedJobs: *count
        pendingJobs: { type: integer, format: int64, description: "Of all erasures so far, those that are yet to be removed" }
        unreached:
          type: array
          description: The gateways keep trying to remove these
          items:
            type: object
            required: [ref, queue, id, reason]
            properties:
              ref: { type: string }
              queue: { type: string }
              id: { type: string }
              reason: { enum: [active, linked, in_doubt, unavailable, unknown_queue] }
        gaps: *gaps

    User:
      type: object
      required: [name, role]
      properties:
        name: { type: string, description: "A key under `admin.users`, or `admin.token`" }
        role: { enum: [viewer, operator, admin] }
    AuditRecord:
      type: object
      required: [ref, at, who, port, action, queues, ids, truncated, parameters, outcome, result]
      properties:
        ref: { type: string, description: The request's id }
        at: *time
        who: { type: string, description: "A user on the admin port, and a client on the public one" }
        port: { enum: [admin, public] }
        action: { type: string, description: The `operationId` }
        queues: { type: array, maxItems: 100, items: { type: string } }
        ids: { type: array, maxItems: 1000, items: { type: string }, description: "Of jobs, a group or a split, or events' refs" }
        truncated: { type: boolean, description: Whether the change reached more queues or ids than these }
        parameters: { type: object, description: "From the path, the query and the body. A value that may be data is `[withheld]`" }
        outcome: { enum: [done, in_doubt, unfinished, refused] }
        result: { type: object, description: The reply's counts and flags }
    AuditPage:
      type: object
      required: [records, next, unwritten]
      properties:
        records: { type: array, items: { $ref: "#/components/schemas/AuditRecord" } }
        next: *next
        unwritten: { type: integer, description: "This gateway's records that wait in its memory, and so are not listed" }
