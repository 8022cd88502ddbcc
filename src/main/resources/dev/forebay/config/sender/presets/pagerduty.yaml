title: PagerDuty
verify:
  signature: { header: X-PagerDuty-Signature, prefix: v1=, separator: "," }
type: .event.event_type
time: .event.occurred_at
id: .event.id
window: 3d
