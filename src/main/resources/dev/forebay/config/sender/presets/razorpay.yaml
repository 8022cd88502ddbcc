title: Razorpay
verify:
  signature: { header: X-Razorpay-Signature }
type: .event
time: .created_at
id: { header: x-razorpay-event-id }
window: 2d
