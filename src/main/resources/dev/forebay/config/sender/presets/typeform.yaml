title: Typeform
verify:
  signature: { header: Typeform-Signature, prefix: sha256=, encoding: base64 }
type: .event_type
time: .form_response.submitted_at
id: .event_id
window: 1d
