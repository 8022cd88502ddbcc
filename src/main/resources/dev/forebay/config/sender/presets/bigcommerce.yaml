title: BigCommerce
# The secret is the app's client secret, which is the key as it is written, as Polar's older ones are.
extends: polar
type: .scope
time: .created_at
