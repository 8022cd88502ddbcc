title: Polar
extends: standard-webhooks
# An older secret is the key as it is written, and a newer one is decoded first.
verify:
  signature:
    header: webhook-signature
    separator: space
    prefix: v1,
    encoding: base64
    key: { prefix: whsec_, encoding: [text, base64] }
    timestamp: { header: webhook-timestamp }
    signed: "{header:webhook-id}.{timestamp}.{body}"
