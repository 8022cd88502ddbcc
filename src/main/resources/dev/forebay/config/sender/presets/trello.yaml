title: Trello
# The secret is the app's secret.
verify:
  signature: { header: X-Trello-Webhook, algorithm: sha1, encoding: base64, signed: "{body}{url}" }
handshakes:
  - method: HEAD
type: .action.type
time: .action.date
id: .action.id
# An action reaches the webhook of each model that it touches.
scope: .model.id
window: 1d
