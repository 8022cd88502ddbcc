title: Google Cloud Pub/Sub push
# Google signs for all its customers, so a source needs the subscription's `audience` and `serviceAccount`.
# The token does not cover the body.
verify:
  jwt:
    keySet: https://www.googleapis.com/oauth2/v3/certs
    require:
      .iss: [https://accounts.google.com, accounts.google.com]
      .aud: "{setting:audience}"
      .email: "{setting:serviceAccount}"
      .email_verified: true
      .exp: "*"
maxBodySize: 14MB
type: .message.attributes.eventType
time: [.message.publishTime, { header: x-goog-pubsub-publish-time }]
id: [.message.messageId, { header: x-goog-pubsub-message-id }]
scope: [[.subscription, { header: x-goog-pubsub-subscription-name }]]
window: 8d
