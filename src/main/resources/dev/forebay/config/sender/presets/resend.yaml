title: Resend
extends: standard-webhooks
time: .created_at
