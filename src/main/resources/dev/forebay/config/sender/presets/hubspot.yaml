title: HubSpot
# The secret is the app's client secret.
verify:
  signature:
    header: X-HubSpot-Signature-v3
    encoding: base64
    timestamp: { header: X-HubSpot-Request-Timestamp, format: milliseconds, mayBeAhead: true }
    signed: ["{method}{url}{body}{timestamp}", "{method}{unescapedUrl}{body}{timestamp}"]
batch:
  - path: .[]
    type: [.subscriptionType, .eventType]
    time: .occurredAt
    id: .eventId
    # Different events may share an id.
    scope: "{hash:attemptNumber}"
window: 2d
