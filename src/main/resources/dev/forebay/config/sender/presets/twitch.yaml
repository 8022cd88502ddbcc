title: Twitch EventSub
verify:
  signature:
    header: Twitch-Eventsub-Message-Signature
    prefix: sha256=
    timestamp: { header: Twitch-Eventsub-Message-Timestamp, format: iso }
    signed: "{header:Twitch-Eventsub-Message-Id}{timestamp}{body}"
    tolerance: 10m
handshakes:
  - when: { header:Twitch-Eventsub-Message-Type: webhook_callback_verification }
    reply: { body: "{.challenge}" }
type: [{ header: Twitch-Eventsub-Subscription-Type }, .subscription.type]
time: { header: Twitch-Eventsub-Message-Timestamp }
id: { header: Twitch-Eventsub-Message-Id }
window: 1d
cases:
  - { when: { header:Twitch-Eventsub-Message-Type: revocation }, type: revocation }
