title: Shopify
# The secret is the app's client secret.
verify:
  signature: { header: [X-Shopify-Hmac-Sha256, Shopify-Hmac-Sha256], encoding: base64 }
type: { header: [X-Shopify-Topic, Shopify-Topic] }
time: { header: [X-Shopify-Triggered-At, Shopify-Triggered-At] }
id: { header: [X-Shopify-Webhook-Id, Shopify-Webhook-Id] }
window: 1d
