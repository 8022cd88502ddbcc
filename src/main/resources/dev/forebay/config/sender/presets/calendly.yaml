title: Calendly
verify:
  signature:
    header: Calendly-Webhook-Signature
    prefix: v1=
    timestamp: { prefix: t= }
    tolerance: 3m
type: .event
time: .created_at
id: "{hash}"
window: 2d
