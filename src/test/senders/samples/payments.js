import { randomUUID } from "node:crypto";
import { gzipSync } from "node:zlib";
import { AT, AT_SECONDS, hmac, SHARED, TEXT } from "./parts.js";
import { rsaSign } from "./rsa.js";

const WEBHOOK_ID = "4JH86294D6297924G";

/** A gzip file ends with its content's CRC32 and length. Node 18 has no other way to a CRC32. */
const crc32 = (text) => gzipSync(text).subarray(-8).readUInt32LE();

async function signAsAdyen(itemOrBody, secret) {
  // The package's index loads every API, which takes seconds.
  const { default: Validator } = (await import("@adyen/api-library/lib/src/utils/hmacValidator.js")).default;
  return new Validator().calculateHmac(itemOrBody, secret);
}

const mercadoPago = ({ action, dataId = "8800550", signedId = dataId, unit = "seconds" }) => ({
  provider: "mercado-pago",
  type: action ?? "payment",
  signed: dataId ? [dataId] : [],
  event: ({ id }) => ({ id: Number(id), type: "payment", action, date_created: AT, data: { id: dataId } }),
  query: () => (dataId ? `?data.id=${dataId}&type=payment` : ""),
  headers({ attempt, secret, [unit]: ts }) {
    const requestId = randomUUID();
    const manifest = `${signedId && `id:${signedId};`}request-id:${requestId};ts:${ts};`;
    return {
      "x-retry": attempt - 1,
      "x-request-id": requestId,
      "x-signature": `ts=${ts},v1=${hmac(secret, manifest)}`,
    };
  },
  async verify({ secret, headers }) {
    const { WebhookSignatureValidator } = await import("mercadopago");
    const { "x-signature": xSignature, "x-request-id": xRequestId } = headers;
    WebhookSignatureValidator.validate({ xSignature, xRequestId, dataId: signedId, secret });
    return true;
  },
});

export const payments = {
  square: {
    type: "payment.updated",
    event: ({ id }) => ({
      merchant_id: "M1",
      type: "payment.updated",
      event_id: id,
      created_at: AT,
      data: { type: "payment", id: "P1", object: { payment: { note: TEXT } } },
    }),
    headers: ({ attempt, secret, url, body }) => ({
      ...(attempt > 1 && { "square-retry-number": attempt - 1 }),
      "x-square-hmacsha256-signature": hmac(secret, url + body, "base64"),
    }),
    async verify({ secret, url, body, headers }) {
      // The package's index loads every API, which takes seconds.
      const { WebhooksHelper } = await import(new URL("wrapper/WebhooksHelper.js", import.meta.resolve("square")));
      return WebhooksHelper.verifySignature({
        requestBody: body,
        signatureHeader: headers["x-square-hmacsha256-signature"],
        signatureKey: secret,
        notificationUrl: url,
      });
    },
  },
  razorpay: {
    type: "payment.captured",
    event: () => ({
      entity: "event",
      event: "payment.captured",
      payload: { payment: { entity: { id: "pay_1", amount: 5000, description: TEXT } } },
      created_at: AT_SECONDS,
    }),
    headers: ({ id, secret, body }) => ({ "x-razorpay-event-id": id, "x-razorpay-signature": hmac(secret, body) }),
    verify: async ({ secret, body, headers }) =>
      (await import("razorpay")).default.validateWebhookSignature(body, headers["x-razorpay-signature"], secret),
  },
  paystack: {
    type: "charge.success",
    id: "hash",
    secret: (bytes) => `sk_test_${bytes.toString("hex")}`,
    event: ({ id }) => ({ event: "charge.success", data: { id: 3021, reference: id, paid_at: AT, message: TEXT } }),
    headers: ({ secret, body }) => ({ "x-paystack-signature": hmac(secret, body, "hex", "sha512") }),
  },
  "lemon-squeezy": {
    type: "subscription_updated",
    id: "hash",
    event: ({ id }) => ({
      meta: { event_name: "subscription_updated" },
      data: { type: "subscriptions", id: "1", attributes: { product_name: TEXT, variant_id: Number(id) } },
    }),
    headers: ({ secret, body }) => ({ "x-event-name": "subscription_updated", "x-signature": hmac(secret, body) }),
  },
  gocardless: {
    type: "payments.confirmed",
    event: ({ id }) => ({
      id,
      created_at: AT,
      resource_type: "payments",
      action: "confirmed",
      links: { payment: "PM1" },
      details: { origin: "gocardless", description: TEXT },
    }),
    batch: (events, { attempt }) => ({ events, meta: { webhook_id: `WB${attempt}` } }),
    headers: ({ secret, body }) => ({ "webhook-signature": hmac(secret, body) }),
    verify: async ({ secret, body, headers }) =>
      (await import("gocardless-nodejs/webhooks")).parse(body, secret, headers["webhook-signature"]),
  },
  adyen: {
    type: "AUTHORISATION",
    reply: "\\[accepted]",
    signed: ["hello", "ShopAccount", "11300", "EUR", "AUTHORISATION"],
    twins: [{ item: { success: "false" } }, { item: { eventCode: "CHARGEBACK", originalReference: "PSP0" } }],
    secret: (bytes) => bytes.toString("hex").toUpperCase(),
    async event({ id, secret, item: changes }) {
      const item = {
        amount: { currency: "EUR", value: 11300 },
        eventCode: "AUTHORISATION",
        eventDate: "2026-01-02T04:04:05+01:00",
        merchantAccountCode: "ShopAccount",
        // The separator and the backslash are signed as they are.
        merchantReference: `order:7\\${TEXT}`,
        pspReference: id,
        success: "true",
        ...changes,
      };
      const hmacSignature = await signAsAdyen(item, secret);
      return { NotificationRequestItem: { additionalData: { hmacSignature }, ...item } };
    },
    batch: (notificationItems) => ({ live: "false", notificationItems }),
  },
  "adyen-platform": {
    provider: "adyen",
    type: "balancePlatform.transfer.updated",
    reply: "\\[accepted]",
    id: "hash",
    event: ({ id }) => ({
      type: "balancePlatform.transfer.updated",
      environment: "test",
      data: { id: "TRANSFER1", sequenceNumber: Number(id), description: TEXT },
    }),
    headers: async ({ secret, body }) => ({ protocol: "HmacSHA256", hmacsignature: await signAsAdyen(body, secret) }),
  },
  "mercado-pago": mercadoPago({ action: "payment.updated" }),
  "mercado-pago-millis": mercadoPago({ unit: "millis" }),
  "mercado-pago-no-data": mercadoPago({ dataId: "" }),
  "mercado-pago-upper-case": mercadoPago({ action: "order.processed", dataId: "ORD01JQ" }),
  "mercado-pago-lower-case": mercadoPago({ action: "order.processed", dataId: "ORD01JQ", signedId: "ord01jq" }),
  paypal: {
    fetchesKeys: true,
    settings: { webhookId: WEBHOOK_ID },
    type: "PAYMENT.CAPTURE.COMPLETED",
    signed: ["hello", "transmission-of"],
    event: ({ id }) => ({
      id,
      event_version: "1.0",
      create_time: AT,
      event_type: "PAYMENT.CAPTURE.COMPLETED",
      summary: TEXT,
      resource: { id: SHARED, amount: { value: "11.30", currency_code: "EUR" } },
    }),
    headers({ id, attempt, time, key, body, webhookId = WEBHOOK_ID, certificateUrl }) {
      const transmission = [`transmission-of-${id}-${attempt}`, time.replace(/\.\d+/, "")];
      const signature = rsaSign(key, [...transmission, webhookId, crc32(body)].join("|"));
      return {
        "paypal-auth-algo": "SHA256withRSA",
        "paypal-cert-url": certificateUrl ?? "https://api.paypal.com/v1/notifications/certs/CERT-0a1b2c3d",
        "paypal-transmission-id": transmission[0],
        "paypal-transmission-time": transmission[1],
        "paypal-transmission-sig": signature.toString("base64"),
      };
    },
  },
};
