import { randomBytes } from "node:crypto";
import { AT, AT_MILLIS, AT_SECONDS, base64, hmac, SHARED, TEXT } from "./parts.js";

const BOUNDARY = "sample-boundary";
const TOKEN_START = "70cedbead0";

const MESSAGING = {
  message: (mid) => ({ message: { mid, text: TEXT } }),
  deletion: (mid) => ({ message: { mid, is_deleted: true } }),
  postback: (mid) => ({ postback: { mid, title: TEXT, payload: "START" } }),
  reaction: (mid) => ({ reaction: { mid, action: "react", emoji: "🌊" } }),
  unreaction: (mid) => ({ reaction: { mid, action: "unreact" } }),
  read: (id) => ({ read: { watermark: AT_MILLIS + Number(id) } }),
};

const meta = (provider, object, type, more) => ({
  provider,
  settings: { verifyToken: "the-verify-token" },
  type,
  signed: ["6100200"],
  event: ({ id, kind = type }) => ({
    sender: { id: "6100200" },
    recipient: { id: "1700300" },
    timestamp: AT_MILLIS,
    ...MESSAGING[kind](id),
  }),
  batch: (messaging, { millis }) => ({ object, entry: [{ id: "1700300", time: millis, messaging }] }),
  headers: ({ secret, body }) => ({ "x-hub-signature-256": `sha256=${hmac(secret, body)}` }),
  ...more,
});
const sameMid = { twins: [{ kind: "reaction" }, { kind: "unreaction" }, { kind: "deletion" }] };

function mailgunProof({ secret, seconds }, tokenEnd = randomBytes(20).toString("hex")) {
  const token = TOKEN_START + tokenEnd;
  return { timestamp: String(seconds), token, signature: hmac(secret, seconds + token) };
}

const mailgunForm = (contentType, write) => ({
  provider: "mailgun",
  type: "bounced",
  id: "hash",
  signed: [TOKEN_START],
  event: (request) => ({
    event: "bounced",
    recipient: `${request.id}@example.com`,
    error: TEXT,
    // A form has no id but its token, so only a repeat of that can be known.
    ...mailgunProof(request, request.id),
  }),
  write,
  headers: () => ({ "content-type": contentType }),
});

function multipart(fields) {
  const part = ([name, value]) => `--${BOUNDARY}\r\nContent-Disposition: form-data; name="${name}"\r\n\r\n${value}\r\n`;
  return `${Object.entries(fields).map(part).join("")}--${BOUNDARY}--\r\n`;
}

export const messaging = {
  twitch: {
    type: "channel.update",
    tolerance: 600,
    event: () => ({
      subscription: { id: SHARED, type: "channel.update", version: "2", status: "enabled" },
      event: { broadcaster_user_id: "1337", title: TEXT },
    }),
    headers({ id, attempt, time, secret, body }) {
      // Twitch gives nanoseconds.
      const stamp = time.replace("Z", "123456Z");
      return {
        "twitch-eventsub-message-id": id,
        "twitch-eventsub-message-retry": attempt - 1,
        "twitch-eventsub-message-type": "notification",
        "twitch-eventsub-message-timestamp": stamp,
        "twitch-eventsub-message-signature": `sha256=${hmac(secret, id + stamp + body)}`,
        "twitch-eventsub-subscription-type": "channel.update",
      };
    },
  },
  line: {
    type: "message",
    event: ({ id, attempt }) => ({
      type: "message",
      webhookEventId: id,
      deliveryContext: { isRedelivery: attempt > 1 },
      timestamp: AT_MILLIS,
      source: { type: "user", userId: "U1" },
      message: { type: "text", id: "468", text: TEXT },
    }),
    batch: (events) => ({ destination: "U0", events }),
    headers: ({ secret, body }) => ({ "x-line-signature": hmac(secret, body, "base64") }),
    verify: async ({ secret, body, headers }) =>
      (await import("@line/bot-sdk")).validateSignature(body, secret, headers["x-line-signature"]),
  },
  "microsoft-teams": {
    type: "message",
    reply: '\\{.*"type": ?"message".*}',
    secret: (bytes) => bytes.toString("base64"),
    event: ({ id }) => ({ type: "message", id, timestamp: AT, conversation: { id: "19:general" }, text: TEXT }),
    headers: ({ secret, body }) => ({ authorization: `HMAC ${hmac(Buffer.from(secret, "base64"), body, "base64")}` }),
  },
  messenger: meta("messenger", "page", "message", sameMid),
  "messenger-postback": meta("messenger", "page", "postback"),
  "messenger-read": meta("messenger", "page", "read", { id: "hash" }),
  instagram: meta("instagram", "instagram", "message", sameMid),
  "instagram-reaction": meta("instagram", "instagram", "reaction", { id: "hash" }),
  "meta-page": meta("meta", "page", "message", sameMid),
  "meta-instagram": meta("meta", "instagram", "postback"),
  mailgun: {
    type: "delivered",
    signed: [TOKEN_START],
    twins: [{ day: 1 }],
    event: ({ id, day = 0, ...request }) => ({
      signature: mailgunProof(request),
      "event-data": {
        id,
        event: "delivered",
        timestamp: AT_SECONDS + day * 86_400 + 0.25,
        message: { headers: { "message-id": "1@example.com", subject: TEXT } },
      },
    }),
  },
  "mailgun-form": mailgunForm("application/x-www-form-urlencoded", (fields) => String(new URLSearchParams(fields))),
  "mailgun-multipart": mailgunForm(`multipart/form-data; boundary=${BOUNDARY}`, multipart),
  postmark: {
    type: "Open",
    signed: [],
    secret: (bytes) => `postmark:${bytes.toString("hex")}`,
    event: () => ({ RecordType: "Open", MessageID: SHARED, ReceivedAt: AT, Recipient: "to@example.com", Tag: TEXT }),
    headers: ({ id, secret }) => ({ "x-pm-webhook-trace-id": id, authorization: `Basic ${base64(secret)}` }),
  },
};
