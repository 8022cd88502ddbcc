title: Twilio
# The secret is the auth token, or a shared key.
verify: twilio
methods: [GET]
type: .EventType
id: { header: I-Twilio-Idempotency-Token }
window: 1d
reply: { contentType: text/xml, body: <Response/> }
