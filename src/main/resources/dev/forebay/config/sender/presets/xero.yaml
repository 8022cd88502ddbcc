title: Xero
# The secret is the webhook's key. Xero tests a URL with wrong signatures too, and wants no body in any reply.
verify:
  signature: { header: x-xero-signature, encoding: base64 }
emptyRefusals: true
handshakes:
  - when: { count:.events: 0 }
batch:
  - { path: ".events[]", type: "{.eventCategory}.{.eventType}", time: .eventDateUtc, id: "{hash}" }
window: 2d
