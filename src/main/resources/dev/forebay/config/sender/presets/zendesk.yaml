title: Zendesk
verify:
  signature:
    header: X-Zendesk-Webhook-Signature
    encoding: base64
    timestamp: { header: X-Zendesk-Webhook-Signature-Timestamp, format: iso }
    signed: "{timestamp}{body}"
    tolerance: false
methods: [PUT, PATCH]
type: .type
time: .time
id: { header: X-Zendesk-Webhook-Invocation-Id }
window: 1d
