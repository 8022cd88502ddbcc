title: Jira Cloud
verify:
  signature: { header: X-Hub-Signature, prefix: sha256= }
maxBodySize: 25MB
type: .webhookEvent
time: .timestamp
id: { header: X-Atlassian-Webhook-Identifier }
# An id is unique within one site only.
scope: [.webhookEvent, .timestamp]
window: 1d
