title: Mailgun events and inbound routes
# The secret is the webhook signing key. The signature does not cover the event.
verify:
  signature:
    field: [.signature.signature, .signature]
    timestamp: { field: [.signature.timestamp, .timestamp] }
    signed: ["{timestamp}{.signature.token}", "{timestamp}{.token}"]
    coversBody: false
    tolerance: false
maxBodySize: 32MB
type: [.event-data.event, .event]
time: [.event-data.timestamp, .timestamp]
id: [.event-data.id, .token]
# An event's id is unique for one day only.
scope: [.event-data.timestamp, .event-data.event]
window: 1d
