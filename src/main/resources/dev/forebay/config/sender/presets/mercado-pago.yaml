title: Mercado Pago
# The signature covers the resource's id in the URL, and not the body.
verify:
  signature:
    header: x-signature
    prefix: v1=
    timestamp: { prefix: ts= }
    signed:
      - "{?id:{query:data.id};}{?request-id:{header:x-request-id};}ts:{timestamp};"
      - "{?id:{lower:query:data.id};}{?request-id:{header:x-request-id};}ts:{timestamp};"
    coversBody: false
    tolerance: false
type: [.action, .type]
id: .id
scope: [.type, .action, .data.id]
window: 5d
