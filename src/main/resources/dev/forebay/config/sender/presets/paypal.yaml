title: PayPal
# PayPal signs for all its customers, so a source needs its `webhookId`. Of the body only a checksum is signed.
verify:
  signature:
    header: paypal-transmission-sig
    algorithm: rsa-sha256
    encoding: base64
    timestamp: { header: paypal-transmission-time, format: iso }
    signed: "{header:paypal-transmission-id}|{timestamp}|{setting:webhookId}|{crc32}"
    coversBody: false
    tolerance: false
    certificate:
      url: { header: paypal-cert-url }
      from: 'https://api(-m)?(\.sandbox)?\.paypal\.com/v1/notifications/certs/[\w-]+'
type: .event_type
time: .create_time
id: .id
window: 4d
