title: Notion
# The secret is the token that the handshake brings. Leave `secrets` out until you have it.
verify:
  signature: { header: X-Notion-Signature, prefix: sha256= }
handshakes:
  - { unsigned: true, when: { .verification_token: "*", .type: null }, show: .verification_token }
type: .type
time: .timestamp
id: .id
window: 2d
