title: SendGrid's event webhook
# The secret is the verification key.
verify:
  signature:
    header: X-Twilio-Email-Event-Webhook-Signature
    algorithm: ecdsa
    encoding: base64
    timestamp: { header: X-Twilio-Email-Event-Webhook-Timestamp }
    signed: "{timestamp}{body}"
    tolerance: false
batch: .[]
type: .event
time: .timestamp
id: .sg_event_id
scope: [.event, .email]
formerScope: []
window: 2d
