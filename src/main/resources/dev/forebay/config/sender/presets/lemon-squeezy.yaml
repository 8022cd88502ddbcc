title: Lemon Squeezy
verify:
  signature: { header: X-Signature }
type: .meta.event_name
id: "{hash}"
window: 1d
