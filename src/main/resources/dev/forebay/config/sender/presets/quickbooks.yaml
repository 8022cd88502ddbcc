title: QuickBooks Online
# The secret is the verifier token.
verify:
  signature: { header: intuit-signature, encoding: base64 }
batch:
  - { path: ".[]", type: .type, time: .time, id: .id, scope: [.source, .intuitaccountid] }
  - path: .eventNotifications[].dataChangeEvent.entities[]
    type: "{.name}.{.operation}"
    id: "{hash}"
    scope: "{outer:.realmId}"
window: 3d
