title: Zoom
# The secret is the secret token.
verify:
  signature:
    header: x-zm-signature
    prefix: v0=
    timestamp: { header: x-zm-request-timestamp }
    signed: "v0:{timestamp}:{body}"
    tolerance: false
handshakes:
  - when: { .event: endpoint.url_validation, .payload.plainToken: "*" }
    reply:
      contentType: application/json
      body: '{"plainToken":{json:.payload.plainToken},"encryptedToken":"{hmac:.payload.plainToken}"}'
type: .event
time: .event_ts
