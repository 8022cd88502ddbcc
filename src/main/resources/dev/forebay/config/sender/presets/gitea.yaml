title: Gitea
# Choose the content type application/json, since a form's signature does not cover its body.
verify:
  signature: { header: X-Gitea-Signature }
type: { header: X-Gitea-Event }
id: { header: X-Gitea-Delivery }
window: 1d
