title: Paystack
# The secret is the API's secret key.
verify:
  signature: { header: x-paystack-signature, algorithm: sha512 }
type: .event
id: "{hash}"
window: 4d
