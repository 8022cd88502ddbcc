title: Linear
verify:
  signature:
    header: Linear-Signature
    timestamp: { field: .webhookTimestamp, format: milliseconds }
    tolerance: 1m
type: ["{.type}.{.action}", .type]
time: .createdAt
id: { header: Linear-Delivery }
window: 1d
