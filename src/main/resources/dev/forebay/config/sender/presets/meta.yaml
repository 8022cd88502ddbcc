title: WhatsApp, Messenger, Instagram and Meta's other products
# The secret is the app secret. A source needs `verifyToken` for the handshake.
verify:
  signature: { header: X-Hub-Signature-256, prefix: sha256= }
handshakes:
  - method: GET
    require: { query:hub.verify_token: "{setting:verifyToken}", query:hub.mode: subscribe }
    reply: { body: "{query:hub.challenge}" }
# One id covers a message, its placeholder, and each status for each recipient.
batch:
  - path: .entry[].changes[].value.messages[]
    keep: { list: contacts, whose: .wa_id, is: .from }
    type: message
    <<: &whatsapp
      time: .timestamp
      id: .id
      scope: ["{hash}", "{outer:.value.metadata.phone_number_id}"]
      formerScope: [.status, .recipient_id, .recipient_participant_id]
  - path: .entry[].changes[].value.statuses[]
    keep: { list: contacts, whose: .wa_id, is: .recipient_id }
    type: status
    <<: *whatsapp
  - path: .entry[].changes[]
    type: .field
  - path: .entry[].messaging[]
    type: "{objectName:sender,recipient}"
    <<: &messenger
      time: .timestamp
      id: [.message.mid, .postback.mid, "{hash}"]
      scope: ["{hash}", "{outer:.id}"]
  - path: .entry[].standby[]
    type: standby
    <<: *messenger
window: 8d
