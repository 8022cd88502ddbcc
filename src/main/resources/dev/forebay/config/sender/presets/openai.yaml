title: OpenAI
extends: standard-webhooks
time: .created_at
