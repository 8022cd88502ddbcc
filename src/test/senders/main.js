// The senders' SDKs, driven by one JSON command per line of standard input.
import "./offline.js";
import { webcrypto } from "node:crypto";
import { createInterface } from "node:readline";
import { CloudEvent, HTTP } from "cloudevents";
import { Webhook } from "standardwebhooks";
import { pairOf, secretOf } from "./keys.js";
import { describeSamples, makeSample } from "./samples/index.js";
import { certificateOf, keySetOf } from "./samples/rsa.js";

// Several SDKs need this global, which Node 18 lacks.
globalThis.crypto ??= webcrypto;

const commands = {
  secret: secretOf,
  privateKey: (scheme, key) => pairOf(scheme, key).privateKey.export({ type: "pkcs8", format: "pem" }),
  async prove(scheme, { key, age, ...request }) {
    const { proofs } = await import("./proofs.js");
    const time = Math.floor(Date.now() / 1000) - age;
    return proofs[scheme]({ ...request, key, secret: secretOf(scheme, key), time, fresh: age === 0 });
  },
  challengeResponse: (key, challenge) =>
    new Webhook(secretOf("standard-webhooks", key)).endpointVerificationResponse(challenge),
  verifyWebhook: (secret, body, headers) => new Webhook(secret).verify(body, headers),
  cloudEvent: (mode, attributes) => HTTP[mode](new CloudEvent(attributes)),
  samples: describeSamples,
  sample: makeSample,
  certificate: certificateOf,
  keySet: keySetOf,
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...args] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: await commands[command](...args) }));
  } catch (error) {
    console.log(JSON.stringify({ failure: error.stack }));
  }
}
