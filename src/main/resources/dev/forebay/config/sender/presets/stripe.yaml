title: Stripe
verify:
  signature:
    header: Stripe-Signature
    prefix: v1=
    timestamp: { prefix: t=, mayBeAhead: true }
type: .type
time: .created
id: .id
window: 4d
