title: Azure Event Grid
# The secret is a token of your own, in the URL as ?access_token= or in a header that the subscription adds.
verify:
  token: {}
handshakes:
  - when: { header:aeg-event-type: SubscriptionValidation }
    reply: { contentType: application/json, body: '{"validationResponse":{json:.[0].data.validationCode}}' }
  - method: OPTIONS
    reply:
      headers:
        WebHook-Allowed-Origin: { header: WebHook-Request-Origin }
        WebHook-Allowed-Rate: ["{ratePerMinute}", "*"]
batch: .[]
type: [.eventType, .type]
time: [.eventTime, .time]
id: .id
scope: [[.topic, .source], .subject, [.eventType, .type]]
window: 2d
