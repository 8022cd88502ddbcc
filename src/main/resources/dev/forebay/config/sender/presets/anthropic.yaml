title: Anthropic
extends: standard-webhooks
type: [.data.type, .type]
time: .created_at
