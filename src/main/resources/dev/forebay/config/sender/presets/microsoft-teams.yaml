title: Microsoft Teams outgoing webhooks
# The secret is the security token, in base64. The reply's text appears in the channel.
verify:
  signature: { header: Authorization, prefix: HMAC, encoding: base64, key: base64 }
type: .type
time: .timestamp
id: .id
scope: .conversation.id
window: 1h
reply: { body: { type: message, text: Received. } }
