title: Adyen
# The secret is the HMAC key, in hex. A payment's signature covers eight of its fields and no others.
verify:
  signature:
    - field: .additionalData.hmacSignature
      each: true
      encoding: base64
      key: hex
      coversBody: false
      signed: "{?{.pspReference}}:{?{.originalReference}}:{?{.merchantAccountCode}}:{?{.merchantReference}}:\
        {?{.amount.value}}:{?{.amount.currency}}:{?{.eventCode}}:{?{.success}}"
    - { header: HmacSignature, encoding: base64, key: hex }
type: .type
id: "{hash}"
batch:
  - path: .notificationItems[].NotificationRequestItem
    type: .eventCode
    time: .eventDate
    id: .pspReference
    scope: [.eventCode, .success, .merchantAccountCode, .amount.value]
window: 31d
reply: { body: "[accepted]" }
