// A gateway whose source `github` has tenants, and the webhooks of those.
import { createHash, randomBytes } from "node:crypto";
import { githubSignature } from "../../../scripts/lib/github-signature.mjs";
import { launchGateway, TOKEN } from "../launch-gateway.mjs";

const SECRETS_KEY = randomBytes(32).toString("base64");
/** As many as fit in the body of one call. */
const TENANTS_AT_ONCE = 500;

export const nameOf = (number) => `shop-${String(number).padStart(6, "0")}.myshopify.com`;

const secretOf = (tenant) => createHash("sha256").update(tenant).digest("hex");

/** Gateways with the same queue share a schema, and so their tenants. Each gets a log of its own. */
export async function startGateway(queue, name, tenants) {
  // No tenant reaches it, and it refills so slowly that the gateway must remember each.
  const rateLimit = { max: 1e8 / tenants, duration: "1d" };
  const settings = {
    postgres: { url: process.env.POSTGRES_URL, schema: queue },
    secretsKey: SECRETS_KEY,
    queues: { [queue]: { defaults: { removeOnComplete: true } } },
    sources: { github: { provider: "github", tenants: true, rateLimit, routes: [{ queue }] } },
  };
  const began = performance.now();
  const gateway = await launchGateway(settings, `tenants-${name}`);
  return { ...gateway, queue, startMs: performance.now() - began };
}

export async function changeTenants({ ports }, method, path, body) {
  const reply = await fetch(`http://127.0.0.1:${ports.admin}/admin/v1/sources/github/tenants${path}`, {
    method,
    headers: { authorization: `Bearer ${TOKEN}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(60_000),
  });
  const text = await reply.text();
  if (!reply.ok) {
    throw new Error(`${method} answered ${text.slice(0, 300)}`);
  }
}

export async function addTenants(gateway, count) {
  for (let first = 0; first < count; first += TENANTS_AT_ONCE) {
    const names = Array.from({ length: Math.min(TENANTS_AT_ONCE, count - first) }, (_, next) => nameOf(first + next));
    const tenants = names.map((tenant) => ({ tenant, secrets: [secretOf(tenant)] }));
    await changeTenants(gateway, "POST", "", { tenants });
  }
}

export function webhookOf(tenant, body, secret = secretOf(tenant)) {
  const headers = { "content-type": "application/json", "x-github-event": "push", ...githubSignature(secret, body) };
  return { path: `/hooks/github/${tenant}`, headers, body };
}
