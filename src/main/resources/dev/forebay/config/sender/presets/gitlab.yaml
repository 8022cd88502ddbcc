title: GitLab
# The secret is a signing token, which starts with whsec_, or a plain one.
verify:
  signature:
    header: [webhook-signature, svix-signature]
    separator: space
    prefix: v1,
    encoding: base64
    key: { prefix: whsec_, encoding: base64 }
    timestamp: { header: [webhook-timestamp, svix-timestamp] }
    signed: "{header:webhook-id|svix-id}.{timestamp}.{body}"
  token: { header: X-Gitlab-Token }
maxBodySize: 25MB
type: { header: X-Gitlab-Event }
id: { header: [webhook-id, Idempotency-Key] }
window: 1d
