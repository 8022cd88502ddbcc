title: GitHub
verify:
  signature: { header: X-Hub-Signature-256, prefix: sha256= }
maxBodySize: 25MB
type: { header: X-GitHub-Event }
id: { header: X-GitHub-Delivery }
# Each app and hook gets its own payload under the same id.
scope: "{hash}"
formerScope: []
window: 3d
