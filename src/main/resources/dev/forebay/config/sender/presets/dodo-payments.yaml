title: Dodo Payments
extends: standard-webhooks
