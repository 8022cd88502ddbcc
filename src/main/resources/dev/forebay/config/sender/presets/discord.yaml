title: Discord interactions and events
# The secret is the application's public key.
verify:
  signature:
    header: X-Signature-Ed25519
    algorithm: ed25519
    key: hex
    timestamp: { header: X-Signature-Timestamp }
    signed: "{timestamp}{body}"
    tolerance: false
# Events number their types as interactions do, and are told from them by their `event`.
handshakes:
  - when: { .type: 0, count:.event: null }
    reply: &none { status: 204, contentType: application/json }
  - when: { .type: 1, count:.event: null }
    reply: { body: { type: 1 } }
type: .event.type
time: .event.timestamp
id: .id
window: 1h
cases:
  - { when: { count:.event: "*" }, reply: *none }
  - { when: { .type: 2 }, type: application_command, reply: { body: { type: 5 } } }
  - { when: { .type: 3 }, type: message_component, reply: { body: { type: 6 } } }
  - when: { .type: 4 }
    type: application_command_autocomplete
    reply: { contentType: application/json, body: '{"type":8,"data":{"choices":[]}}' }
  - { when: { .type: 5 }, type: modal_submit, reply: { body: { type: 5 } } }
  - { reply: *none }
