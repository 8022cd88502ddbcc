title: GoCardless
verify:
  signature: { header: Webhook-Signature }
batch: .events[]
type: "{.resource_type}.{.action}"
time: .created_at
id: .id
window: 3d
