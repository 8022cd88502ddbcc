title: Replicate
extends: standard-webhooks
type: .status
