// The senders that follow Standard Webhooks. That project's library signs, and the sender's own SDK verifies.
import { Webhook } from "standardwebhooks";
import { AT, AT_MILLIS, AT_SECONDS, base64, SHARED, TEXT } from "./parts.js";

const sender = (type, event, { prefix = "webhook", keyOf = (secret) => secret, ...more } = {}) => ({
  type,
  tolerance: 300,
  secret: (bytes) => `whsec_${bytes.toString("base64")}`,
  event: ({ id }) => event(type, id),
  headers: ({ id, seconds, secret, body }) => ({
    [`${prefix}-id`]: id,
    [`${prefix}-timestamp`]: String(seconds),
    [`${prefix}-signature`]: new Webhook(keyOf(secret)).sign(id, new Date(seconds * 1000), body),
  }),
  ...more,
});

const usual = (type) => ({ type, timestamp: AT, data: { id: SHARED, name: TEXT } });

const polar = (keyOf) =>
  sender("order.paid", usual, {
    provider: "polar",
    keyOf,
    verify: async ({ secret, body, headers }) =>
      (await import("@polar-sh/sdk/2026-10")).webhooks.validateEvent(body, headers, secret),
  });

export const standard = {
  svix: sender("invoice.paid", usual, {
    prefix: "svix",
    verify: async ({ secret, body, headers }) => new (await import("svix")).Webhook(secret).verify(body, headers),
  }),
  clerk: sender("organization.updated", (type) => ({ ...usual(type), object: "event", timestamp: AT_MILLIS }), {
    prefix: "svix",
    async verify({ secret, url, body, headers }) {
      const { verifyWebhook } = await import("@clerk/backend/webhooks");
      return verifyWebhook(new Request(url, { method: "POST", headers, body }), { signingSecret: secret });
    },
  }),
  resend: sender("email.opened", (type) => ({ type, created_at: AT, data: { email_id: SHARED, subject: TEXT } }), {
    prefix: "svix",
    async verify({ secret, body, headers }) {
      const { "svix-id": id, "svix-timestamp": timestamp, "svix-signature": signature } = headers;
      const { webhooks } = new (await import("resend")).Resend("unused");
      return webhooks.verify({ payload: body, headers: { id, timestamp, signature }, webhookSecret: secret });
    },
  }),
  openai: sender(
    "response.completed",
    (type, id) => ({ id: `evt_${id}`, object: "event", type, created_at: AT_SECONDS, data: { id: "resp_hello" } }),
    {
      verify: async ({ secret, body, headers }) =>
        new (await import("openai")).OpenAI({ apiKey: "unused" }).webhooks.unwrap(body, headers, secret),
    },
  ),
  anthropic: sender(
    "session.idled",
    (type, id) => ({ id: `event_${id}`, type: "event", created_at: AT, data: { type, id: "sesn_hello" } }),
    {
      async verify({ secret, body, headers }) {
        const { Anthropic } = await import("@anthropic-ai/sdk");
        return new Anthropic({ apiKey: "unused" }).beta.webhooks.unwrap(body, { headers, key: secret });
      },
    },
  ),
  replicate: sender(
    "processing",
    (status) => ({ id: "prediction1", status, created_at: AT, input: { prompt: TEXT } }),
    {
      verify: async ({ secret, body, headers }) =>
        (await import("replicate")).validateWebhook({ headers, body }, secret),
    },
  ),
  "dodo-payments": sender("payment.succeeded", (type) => ({ business_id: "bus_1", ...usual(type) }), {
    async verify({ secret, body, headers }) {
      const { DodoPayments } = await import("dodopayments");
      return new DodoPayments({ bearerToken: "unused" }).webhooks.unwrap(body, { headers, key: secret });
    },
  }),
  polar: polar(base64),
  "polar-decoded": polar(),
  // Supabase Auth fails a hook whose 200 is not JSON, and its requests name no type.
  supabase: sender("", () => ({ user: { id: SHARED, user_metadata: { team: TEXT } }, sms: { otp: "123456" } }), {
    reply: "\\{}",
    secret: (bytes) => `v1,whsec_${bytes.toString("base64")}`,
    keyOf: (secret) => secret.slice("v1,".length),
  }),
  render: sender("deploy_ended", usual),
  // BigCommerce issues no secret for webhooks, so the key is taken to be the text of the app's client secret.
  bigcommerce: sender(
    "store/order/updated",
    (scope) => ({ scope, producer: "stores/hello", data: { type: "order", id: 250 }, created_at: AT_SECONDS }),
    { secret: (bytes) => bytes.toString("hex"), keyOf: base64 },
  ),
};
