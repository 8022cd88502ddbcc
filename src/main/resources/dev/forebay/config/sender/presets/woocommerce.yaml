title: WooCommerce
# Its delivery id is the same for all events of one second, and it never retries, so nothing counts as a repeat.
verify:
  signature: { header: X-WC-Webhook-Signature, encoding: base64 }
handshakes:
  - { unsigned: true, when: { header:X-WC-Webhook-Signature: null, body: webhook_id=* } }
type: { header: X-WC-Webhook-Topic }
