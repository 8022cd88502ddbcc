title: WorkOS
verify:
  signature:
    header: WorkOS-Signature
    prefix: v1=
    timestamp: { prefix: t=, format: milliseconds, mayBeAhead: true }
    tolerance: 3m
type: .event
time: .created_at
id: .id
window: 4d
