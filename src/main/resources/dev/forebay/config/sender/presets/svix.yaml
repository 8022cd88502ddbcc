title: Any sender that uses Svix
extends: standard-webhooks
