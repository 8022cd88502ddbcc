title: BigCommerce
extends: standard-webhooks
type: .scope
time: .created_at
