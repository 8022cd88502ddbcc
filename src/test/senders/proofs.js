// The headers that prove a request. An SDK makes them if it can sign, and must accept them if it can only verify.
import assert from "node:assert/strict";
import { createHmac, sign } from "node:crypto";
import { sign as signAsGitHub } from "@octokit/webhooks-methods";
import { Paddle } from "@paddle/paddle-node-sdk";
import sendgrid from "@sendgrid/eventwebhook";
import "@shopify/shopify-api/adapters/web-api";
import { ApiVersion, LogSeverity, shopifyApi } from "@shopify/shopify-api";
import slack from "@slack/bolt/dist/receivers/verify-request.js";
import discord from "discord-interactions";
import { Webhook as StandardWebhook } from "standardwebhooks";
import Stripe from "stripe";
import svix from "svix";
import twilio from "twilio";
import { pairOf } from "./keys.js";

const hmac = (secret, text, encoding = "hex") => createHmac("sha256", secret).update(text).digest(encoding);
const bearer = ({ secret }) => ({ authorization: `Bearer ${secret}` });

function standard(Signer, prefix) {
  return ({ secret, body, time, headers }) => ({
    [`${prefix}-timestamp`]: time,
    [`${prefix}-signature`]: new Signer(secret).sign(headers[`${prefix}-id`], new Date(time * 1000), body),
  });
}

async function shopify({ secret, body, headers, url }) {
  const name = "shopify-topic" in headers ? "shopify-hmac-sha256" : "x-shopify-hmac-sha256";
  const proof = { [name]: hmac(secret, body, "base64") };
  const { webhooks } = shopifyApi({
    apiKey: "unused",
    apiSecretKey: secret,
    apiVersion: Object.values(ApiVersion)[0],
    hostName: "hooks.example.com",
    isEmbeddedApp: false,
    logger: { level: LogSeverity.Error },
  });
  const rawRequest = new Request(url, { method: "POST", headers: { ...headers, ...proof } });
  const verdict = await webhooks.validate({ rawBody: body, rawRequest });
  assert(verdict.valid, JSON.stringify(verdict));
  return proof;
}

function twilioProof({ secret, body, url, headers }) {
  const algorithm = headers["x-twilio-webhooks-signature-settings"]?.split("algorithm=")[1];
  const form = new URLSearchParams(url.includes("bodySHA256=") ? "" : body);
  const fields = Object.fromEntries([...form.keys()].map((name) => [name, form.getAll(name)]));
  return { "x-twilio-signature": twilio.getExpectedTwilioSignature(secret, url, fields, algorithm) };
}

export const proofs = {
  github: async ({ secret, body }) => ({ "x-hub-signature-256": await signAsGitHub(secret, body) }),
  stripe: ({ secret, body, time }) => ({
    "stripe-signature": Stripe.webhooks.generateTestHeaderString({ payload: body, secret, timestamp: time }),
  }),
  "standard-webhooks": standard(StandardWebhook, "webhook"),
  svix: standard(svix.Webhook, "svix"),
  twilio: twilioProof,
  shopify,
  slack({ secret, body, time }) {
    const headers = {
      "x-slack-request-timestamp": time,
      "x-slack-signature": `v0=${hmac(secret, `v0:${time}:${body}`)}`,
    };
    slack.verifySlackRequest({ signingSecret: secret, body, headers, nowMilliseconds: time * 1000 });
    return headers;
  },
  async paddle({ secret, body, time, fresh }) {
    const signature = `ts=${time};h1=${hmac(secret, `${time}:${body}`)}`;
    // This SDK's clock cannot be set.
    assert(!fresh || (await new Paddle("unused").webhooks.isSignatureValid(body, secret, signature)));
    return { "paddle-signature": signature };
  },
  sendgrid({ key, secret, body, time }) {
    const signature = sign("sha256", Buffer.from(time + body), pairOf("sendgrid", key).privateKey).toString("base64");
    const sdk = new sendgrid.EventWebhook();
    assert(sdk.verifySignature(sdk.convertPublicKeyToECDSA(secret), body, signature, String(time)));
    return { [sendgrid.EventWebhookHeader.SIGNATURE()]: signature, [sendgrid.EventWebhookHeader.TIMESTAMP()]: time };
  },
  async discord({ key, secret, body, time }) {
    const signature = sign(null, Buffer.from(time + body), pairOf("discord", key).privateKey).toString("hex");
    assert(await discord.verifyKey(body, signature, String(time), secret));
    return { "x-signature-ed25519": signature, "x-signature-timestamp": time };
  },

  // No SDK checks these.
  meta: ({ secret, body }) => ({ "x-hub-signature-256": `sha256=${hmac(secret, body)}` }),
  zoom: ({ secret, body, time }) => ({
    "x-zm-request-timestamp": time,
    "x-zm-signature": `v0=${hmac(secret, `v0:${time}:${body}`)}`,
  }),
  hmac: ({ secret, body }) => ({ "x-signature": hmac(secret, body) }),
  gitlab: ({ secret }) => ({ "x-gitlab-token": secret }),
  telegram: ({ secret }) => ({ "x-telegram-bot-api-secret-token": secret }),
  "microsoft-graph": () => ({}),
  cloudevents: bearer,
  token: bearer,
  basic: ({ secret }) => ({ authorization: `Basic ${Buffer.from(secret).toString("base64")}` }),
};
