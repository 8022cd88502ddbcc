title: Amazon SNS
# Amazon signs for all its customers, so a source needs `topicArn`: one, or a list. Raw delivery is unsigned.
verify:
  signature:
    - &sha256
      field: .Signature
      algorithm: rsa-sha256
      encoding: base64
      coversBody: false
      signed: "{?Message\n{.Message}\n}{?MessageId\n{.MessageId}\n}{?Subject\n{.Subject}\n}\
        {?SubscribeURL\n{.SubscribeURL}\n}{?Timestamp\n{.Timestamp}\n}{?Token\n{.Token}\n}\
        TopicArn\n{.TopicArn}\n{?Type\n{.Type}\n}"
      certificate:
        url: .SigningCertURL
        # A looser pattern for the region would let in the S3 bucket named sns.
        from: 'https://sns\.[a-z]{2}(-[a-z]+)+-[0-9]+\.amazonaws\.com(\.cn)?/[\w-]+\.pem'
      require: { .SignatureVersion: 2, .TopicArn: "{setting:topicArn}" }
    - <<: *sha256
      algorithm: rsa-sha1
      require: { .SignatureVersion: 1, .TopicArn: "{setting:topicArn}" }
handshakes:
  - when: { .Type: SubscriptionConfirmation }
    visit:
      url: .SubscribeURL
      from: 'https://sns\.[a-z]{2}(-[a-z]+)+-[0-9]+\.amazonaws\.com(\.cn)?/\?.*'
type: .Type
time: .Timestamp
id: .MessageId
window: 1d
