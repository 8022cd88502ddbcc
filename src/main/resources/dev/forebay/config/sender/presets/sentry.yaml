title: Sentry
# The secret is the integration's client secret.
verify:
  signature: { header: Sentry-Hook-Signature }
type: ["{header:Sentry-Hook-Resource}.{.action}", { header: Sentry-Hook-Resource }]
id: "{hash}"
scope: { header: Sentry-Hook-Resource }
# An issue that is resolved twice may give the same body twice.
window: 10m
