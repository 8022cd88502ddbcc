title: Netlify
verify:
  jwt:
    header: X-Webhook-Signature
    require: { .iss: netlify, .sha256: "{hash}" }
type: { header: X-Netlify-Event }
id: "{hash}"
scope: { header: X-Netlify-Event }
window: 1d
