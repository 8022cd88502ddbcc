title: Supabase Auth hooks
extends: standard-webhooks
reply: { body: {} }
