title: Dropbox
# The secret is the app secret. New changes come with the same body, so nothing counts as a repeat.
verify:
  signature: { header: X-Dropbox-Signature }
handshakes:
  - { method: GET, reply: { body: "{query:challenge}" } }
