title: Any sender of CloudEvents
verify:
  token: {}
handshakes:
  - method: OPTIONS
    reply:
      headers:
        WebHook-Allowed-Origin: { header: WebHook-Request-Origin }
        WebHook-Allowed-Rate: ["{ratePerMinute}", "*"]
  - method: OPTIONS
batch:
  - { path: ".[]", when: { mediaType: application/cloudevents-batch* } }
type: "{attribute:type}"
time: "{attribute:time}"
id: "{attribute:id}"
scope: "{attribute:source}"
window: 3d
reply: { status: 202 }
