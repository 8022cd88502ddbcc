title: Square
# The secret is the subscription's signature key.
verify:
  signature: { header: x-square-hmacsha256-signature, encoding: base64, signed: "{url}{body}" }
type: .type
time: .created_at
id: .event_id
window: 2d
