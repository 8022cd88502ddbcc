import { EventEmitter } from "node:events";
import https from "node:https";
import { Readable } from "node:stream";
import { promisify } from "node:util";
import { AT, base64, hmac, jwt, TEXT } from "./parts.js";
import { certificateOf, rsaSign } from "./rsa.js";

const TOPIC = "arn:aws:sns:us-west-2:123456789012:orders";
const SNS_SIGNED = ["Message", "MessageId", "Subject", "SubscribeURL", "Timestamp", "Token", "TopicArn", "Type"];
const AUDIENCE = "https://hooks.example.com/hooks/google-pubsub";
const ACCOUNT = "push@example-project.iam.gserviceaccount.com";

const sns = (version, topicArn, own) => ({
  provider: "amazon-sns",
  fetchesKeys: true,
  settings: { topicArn },
  type: "Notification",
  signed: ["hello", "2026-01-02"],
  event({ id, key, fields, certificateUrl }) {
    const message = {
      Type: "Notification",
      MessageId: id,
      TopicArn: TOPIC,
      Message: JSON.stringify({ text: TEXT }, null, 1),
      Timestamp: AT,
      SignatureVersion: version,
      SigningCertURL: certificateUrl ?? "https://sns.us-west-2.amazonaws.com/SimpleNotificationService-0a1b2c3d.pem",
      ...own,
      ...fields,
    };
    const lines = SNS_SIGNED.filter((name) => message[name] != null).map((name) => `${name}\n${message[name]}\n`);
    const signature = rsaSign(key, lines.join(""), version === "1" ? "sha1" : "sha256");
    return { ...message, Signature: signature.toString("base64") };
  },
  headers({ body }) {
    const { Type, MessageId, TopicArn } = JSON.parse(body);
    return {
      "content-type": "text/plain; charset=UTF-8",
      "x-amz-sns-message-type": Type,
      "x-amz-sns-message-id": MessageId,
      "x-amz-sns-topic-arn": TopicArn,
    };
  },
  async verify({ key, body }) {
    // The validator has no other way to be given a certificate.
    https.get = (_url, answer) => {
      answer(Object.assign(Readable.from([certificateOf(key)]), { statusCode: 200 }));
      return new EventEmitter();
    };
    const validator = new (await import("sns-validator")).default();
    return promisify(validator.validate).call(validator, body);
  },
});

const pubSub = (attributes) => ({
  provider: "google-pubsub",
  fetchesKeys: true,
  settings: { audience: AUDIENCE, serviceAccount: ACCOUNT },
  type: attributes?.eventType ?? "",
  signed: [],
  event: ({ id, attempt }) => ({
    deliveryAttempt: attempt,
    message: { attributes, data: base64(TEXT), messageId: id, message_id: id, publishTime: AT, publish_time: AT },
    subscription: "projects/example-project/subscriptions/orders",
  }),
  headers({ seconds, key, token, claims }) {
    const header = { alg: "RS256", kid: "current", typ: "JWT", ...token };
    const own = { iss: "https://accounts.google.com", aud: AUDIENCE, email: ACCOUNT, email_verified: true, sub: "1" };
    // A forger's HMAC has the public key for its secret.
    const sign = (text) =>
      header.alg === "HS256" ? hmac(certificateOf(key), text, "base64url") : rsaSign(key, text).toString("base64url");
    return { authorization: `Bearer ${jwt(header, { ...own, iat: seconds, exp: seconds + 3600, ...claims }, sign)}` };
  },
  async verify({ key, headers }) {
    const client = new (await import("google-auth-library")).OAuth2Client();
    client.getFederatedSignonCertsAsync = async () => ({ certs: { [key]: certificateOf(key) } });
    const ticket = await client.verifyIdToken({ idToken: headers.authorization.split(" ")[1], audience: AUDIENCE });
    return ticket.getPayload().email === ACCOUNT;
  },
});

const eventGrid = (inQuery) => ({
  provider: "azure-event-grid",
  type: "Microsoft.Storage.BlobCreated",
  signed: [],
  event: ({ id }) => ({
    id,
    topic: "/subscriptions/1/resourceGroups/shop/providers/Microsoft.Storage/storageAccounts/files",
    subject: `/blobServices/default/containers/notes/blobs/${TEXT}`,
    eventType: "Microsoft.Storage.BlobCreated",
    eventTime: "2026-01-02T03:04:05.1234567Z",
    data: { api: "PutBlob" },
    dataVersion: "1",
  }),
  batch: (events) => events,
  query: ({ secret }) => (inQuery ? `?access_token=${secret}` : ""),
  headers: ({ attempt, secret }) => ({
    "aeg-event-type": "Notification",
    "aeg-delivery-count": attempt - 1,
    ...(!inQuery && { authorization: `Bearer ${secret}` }),
  }),
});

export const clouds = {
  "amazon-sns": sns("1", TOPIC, { Subject: "An order" }),
  "amazon-sns-sha256": sns("2", [`${TOPIC}-eu`, TOPIC]),
  "amazon-sns-null-subject": sns("2", TOPIC, { Subject: null }),
  "google-pubsub": pubSub({ eventType: "OBJECT_FINALIZE" }),
  "google-pubsub-untyped": pubSub(),
  "azure-event-grid": eventGrid(true),
  "azure-event-grid-bearer": eventGrid(false),
};
