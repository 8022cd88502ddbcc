title: Clerk
extends: standard-webhooks
