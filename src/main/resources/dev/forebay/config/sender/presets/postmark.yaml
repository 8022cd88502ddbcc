title: Postmark
# The secret is the user:password of the webhook's URL, or a token for Authorization: Bearer.
verify: [basic, token: {}]
maxBodySize: 50MB
type: .RecordType
id: { header: X-PM-Webhook-Trace-Id }
window: 1d
