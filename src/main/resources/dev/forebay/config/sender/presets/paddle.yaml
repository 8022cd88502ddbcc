title: Paddle Billing
verify:
  signature:
    header: Paddle-Signature
    separator: ;
    prefix: h1=
    timestamp: { prefix: ts=, mayBeAhead: true }
    signed: "{timestamp}:{body}"
    tolerance: 5s
type: .event_type
time: .occurred_at
id: .event_id
window: 4d
