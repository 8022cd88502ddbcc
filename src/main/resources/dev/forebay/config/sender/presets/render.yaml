title: Render
extends: standard-webhooks
