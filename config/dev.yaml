# What scripts/dev and scripts/demo serve. Its secrets are public, so it listens on loopback only.
server:
  host: 127.0.0.1
  port: ${FOREBAY_PORT:-8470}
  shutdownDelay: 0s # no load balancer to wait for
admin:
  host: 127.0.0.1
  port: ${FOREBAY_ADMIN_PORT:-8471}
  token: ${FOREBAY_ADMIN_TOKEN:-dev-admin-token} # for the dashboard and "forebay outbox"

redis:
  url: ${REDIS_URL}
postgres:
  url: ${POSTGRES_URL}
history:
  keep: 1d

queues:
  webhooks: # examples/worker consumes it
    defaults:
      attempts: 3
      backoff: { type: exponential, delay: 1000 }
      removeOnComplete: true
      removeOnFail: 1000
  fair: { maxWaiting: 1, groups: {}, defaults: { removeOnComplete: true } } # no worker, so a backlog shows on the dashboard
  events: { type: stream, retention: { maxLength: 10000 } } # for the examples in docs/streams.md

sources:
  hello: # POST /hooks/hello, unsigned
    provider: none
    routes: [{ queue: webhooks }]
  github: # POST /hooks/github, signed in X-Hub-Signature-256
    provider: github
    secrets: ["${GITHUB_WEBHOOK_SECRET:-dev-secret}"]
    routes: [{ queue: webhooks }]

clients:
  dev: # POST /v1/queues/webhooks/jobs, with "Authorization: Bearer dev-token"
    tokens: [dev-token]
    produce: ["*"]
    manage: ["*"]
    consume: [events]
