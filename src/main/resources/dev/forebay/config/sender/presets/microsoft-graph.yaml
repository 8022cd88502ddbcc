title: Microsoft Graph
# The secret is the subscription's clientState.
verify:
  token: { field: .clientState, each: true }
handshakes:
  - { unsigned: true, when: { query:validationToken: "*" }, reply: { body: "{query:validationToken}" } }
batch: .value[]
type: [.lifecycleEvent, .changeType]
id: .id
scope: "{hash:clientState,subscriptionExpirationDateTime}"
formerScope: .subscriptionId
window: 1d
reply: { status: 202 }
redact: clientState
