title: CircleCI
verify:
  signature: { header: circleci-signature, prefix: v1=, separator: "," }
type: [{ header: Circleci-Event-Type }, .type]
time: .happened_at
id: .id
window: 1d
