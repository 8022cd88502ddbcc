import { randomUUID } from "node:crypto";
import { AT, AT_MILLIS, AT_SECONDS, hmac, SHARED, TEXT } from "./parts.js";

export const business = {
  hubspot: {
    type: "contact.propertyChange",
    tolerance: 300,
    twins: [{ objectId: 502 }],
    event: ({ id, attempt, objectId = 501 }) => ({
      eventId: Number(id),
      subscriptionId: 31,
      portalId: 62,
      occurredAt: AT_MILLIS,
      subscriptionType: "contact.propertyChange",
      attemptNumber: attempt - 1,
      objectId,
      propertyName: "message",
      propertyValue: TEXT,
    }),
    batch: (events) => events,
    async headers({ secret, url, body, millis }) {
      // The package's index loads every API, which takes seconds.
      const { Signature } = await import("@hubspot/api-client/lib/src/utils/signature.js");
      const request = { clientSecret: secret, url, requestBody: body, timestamp: millis };
      return {
        "x-hubspot-request-timestamp": millis,
        "x-hubspot-signature": Signature.getSignature("POST", "v1", request),
        "x-hubspot-signature-v3": Signature.getSignature("POST", "v3", request),
      };
    },
  },
  intercom: {
    type: "conversation.user.replied",
    event: ({ id, attempt, seconds }) => ({
      type: "notification_event",
      id,
      topic: "conversation.user.replied",
      created_at: AT_SECONDS,
      delivery_attempts: attempt,
      first_sent_at: seconds,
      data: { item: { type: "conversation", id: "88", title: TEXT } },
    }),
    headers: ({ secret, body }) => ({ "x-hub-signature": `sha1=${hmac(secret, body, "hex", "sha1")}` }),
  },
  zendesk: {
    type: "zen:event-type:ticket.created",
    // The secret looks like base64, and is used as text.
    secret: (bytes) => bytes.toString("base64"),
    event: () => ({ type: "zen:event-type:ticket.created", time: AT, detail: { id: "35", subject: TEXT } }),
    headers({ id, time, secret, body }) {
      const stamp = time.replace(/\.\d+/, "");
      return {
        "x-zendesk-webhook-id": SHARED,
        "x-zendesk-webhook-invocation-id": id,
        "x-zendesk-webhook-signature-timestamp": stamp,
        "x-zendesk-webhook-signature": hmac(secret, stamp + body, "base64"),
      };
    },
  },
  typeform: {
    type: "form_response",
    event: ({ id }) => ({
      event_id: id,
      event_type: "form_response",
      form_response: { form_id: "aB3dE9", submitted_at: AT, answers: [{ type: "text", text: TEXT }] },
    }),
    write: (body) => `${JSON.stringify(body)}\n`,
    headers: ({ secret, body }) => ({ "typeform-signature": `sha256=${hmac(secret, body, "base64")}` }),
  },
  calendly: {
    type: "invitee.created",
    id: "hash",
    tolerance: 180,
    event: ({ id }) => ({
      event: "invitee.created",
      created_at: AT,
      payload: { email: `${id}@example.com`, status: "active", scheduled_event: { name: TEXT } },
    }),
    headers: ({ seconds, secret, body }) => ({
      "calendly-webhook-signature": `t=${seconds},v1=${hmac(secret, `${seconds}.${body}`)}`,
    }),
  },
  notion: {
    type: "page.content_updated",
    secret: (bytes) => `secret_${bytes.toString("hex")}`,
    event: ({ id, attempt }) => ({
      id,
      timestamp: AT,
      workspace_name: TEXT,
      subscription_id: SHARED,
      type: "page.content_updated",
      attempt_number: attempt,
      entity: { id: SHARED, type: "page" },
    }),
    async headers({ secret, body }) {
      const { signWebhookPayload } = await import("@notionhq/client");
      return { "x-notion-signature": await signWebhookPayload({ body, verificationToken: secret }) };
    },
  },
  dropbox: {
    id: "none",
    signed: ["dbid:account"],
    event: () => ({ list_folder: { accounts: ["dbid:account"] }, delta: { users: [4021] } }),
    headers: ({ secret, body }) => ({ "x-dropbox-signature": hmac(secret, body) }),
  },
  trello: {
    type: "updateCard",
    event: ({ id }) => ({
      model: { id: "board1" },
      action: { id, type: "updateCard", date: AT, data: { card: { id: "card1", name: TEXT } } },
      webhook: { id: "hook1" },
    }),
    headers: ({ secret, body, url }) => ({ "x-trello-webhook": hmac(secret, body + url, "base64", "sha1") }),
  },
  woocommerce: {
    type: "order.updated",
    id: "none",
    event: ({ id }) => ({ id: 727, status: "processing", transaction_id: id, customer_note: TEXT }),
    headers: ({ secret, body }) => ({
      "x-wc-webhook-topic": "order.updated",
      "x-wc-webhook-id": 7,
      "x-wc-webhook-delivery-id": "c0ffee00c0ffee00c0ffee00c0ffee00",
      "x-wc-webhook-signature": hmac(secret, body, "base64"),
    }),
  },
  xero: {
    type: "INVOICE.UPDATE",
    id: "hash",
    signed: ["ORGANISATION"],
    // The key looks like base64, and is used as text.
    secret: (bytes) => Buffer.concat([bytes, bytes]).toString("base64"),
    event: ({ id }) => ({
      resourceId: SHARED,
      eventDateUtc: new Date(AT_MILLIS + Number(id)).toISOString().slice(0, -1),
      eventType: "UPDATE",
      eventCategory: "INVOICE",
      tenantId: SHARED,
      tenantType: "ORGANISATION",
    }),
    batch: (events) => ({ events, firstEventSequence: 1, lastEventSequence: events.length, entropy: randomUUID() }),
    headers: ({ secret, body }) => ({ "x-xero-signature": hmac(secret, body, "base64") }),
  },
  quickbooks: {
    type: "qbo.invoice.updated.v1",
    signed: ["93410000"],
    event: ({ id }) => ({
      specversion: "1.0",
      id,
      source: `intuit.${SHARED}`,
      type: "qbo.invoice.updated.v1",
      time: AT,
      intuitentityid: "130",
      intuitaccountid: "93410000",
      data: {},
    }),
    batch: (events) => events,
    headers: ({ secret, body }) => ({
      "intuit-t-id": randomUUID(),
      "intuit-signature": hmac(secret, body, "base64"),
    }),
  },
  workos: {
    type: "organization.updated",
    tolerance: 180,
    event: ({ id }) => ({ id, event: "organization.updated", created_at: AT, data: { id: "org_1", name: TEXT } }),
    // The SDK signs an object, which it writes without spaces.
    write: JSON.stringify,
    async headers({ millis, secret, body }) {
      const { WorkOS } = await import("@workos-inc/node");
      const signature = await new WorkOS("unused").webhooks.computeSignature(millis, JSON.parse(body), secret);
      return { "workos-signature": `t=${millis}, v1=${signature}` };
    },
  },
};
