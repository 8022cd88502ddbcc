title: Slack events, commands and interactions
# The secret is the signing secret.
verify:
  signature:
    header: X-Slack-Signature
    prefix: v0=
    timestamp: { header: X-Slack-Request-Timestamp, mayBeAhead: true }
    signed: "v0:{timestamp}:{body}"
handshakes:
  - { unsigned: true, when: { mediaType: application/x-www-form-urlencoded, .ssl_check: 1 } }
  - when: { .type: url_verification }
    reply: { contentType: application/json, body: '{"challenge":{json:.challenge}}' }
type: [.event.type, .command, .type]
time: .event_time
id: [.event_id, .trigger_id]
scope: .api_app_id
formerScope: []
window: 2d
cases:
  - { when: { .payload: "*" }, name: "{source}" }
redact: .token
