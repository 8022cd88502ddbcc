title: LINE Messaging API
# The secret is the channel secret.
verify:
  signature: { header: x-line-signature, encoding: base64 }
handshakes:
  - when: { count:.events: 0 }
batch: .events[]
type: .type
time: .timestamp
id: .webhookEventId
window: 3d
