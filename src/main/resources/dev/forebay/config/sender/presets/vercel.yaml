title: Vercel
verify:
  signature: { header: x-vercel-signature, algorithm: sha1 }
type: .type
time: .createdAt
id: .id
window: 2d
