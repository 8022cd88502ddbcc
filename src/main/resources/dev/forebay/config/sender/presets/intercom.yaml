title: Intercom
# The secret is the app's client secret.
verify:
  signature: { header: X-Hub-Signature, prefix: sha1=, algorithm: sha1 }
handshakes:
  - method: HEAD
type: .topic
time: .created_at
id: .id
window: 1d
