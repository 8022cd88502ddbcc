title: Telegram bots
# The secret is the secret_token that was given to setWebhook.
verify:
  token: { header: X-Telegram-Bot-Api-Secret-Token }
type: "{objectName}"
time: [.*.edit_date, .*.date]
id: .update_id
# Each bot counts its own updates.
scope: "{hash}"
formerScope: []
window: 2d
