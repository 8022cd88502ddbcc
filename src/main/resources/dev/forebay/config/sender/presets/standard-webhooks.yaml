title: Any sender of Standard Webhooks
# The secret starts with whsec_, or is a public key that starts with whpk_.
verify:
  signature:
    - &hmac
      header: [webhook-signature, svix-signature]
      separator: space
      prefix: v1,
      encoding: base64
      key: { prefix: [whsec_, "v1,whsec_"], encoding: base64 }
      timestamp: { header: [webhook-timestamp, svix-timestamp] }
      signed: "{header:webhook-id|svix-id}.{timestamp}.{body}"
    - <<: *hmac
      prefix: v1a,
      algorithm: ed25519
      key: { prefix: whpk_ }
handshakes:
  - unsigned: true
    when: { header:webhook-challenge: "*" }
    reply:
      headers: { webhook-challenge-response: "v1,{challengeResponse:header:webhook-challenge}" }
type: .type
time: .timestamp
id: { header: [webhook-id, svix-id] }
window: 4d
