title: Bitbucket Cloud and Data Center
verify:
  signature: { header: X-Hub-Signature, prefix: sha256= }
type: { header: X-Event-Key }
id: { header: [X-Request-UUID, X-Request-Id] }
scope: "{hash}"
window: 1d
