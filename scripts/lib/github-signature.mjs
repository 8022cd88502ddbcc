import { createHmac } from "node:crypto";

/** The header with which GitHub signs a webhook's body. */
export function githubSignature(secret, body) {
  return { "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}` };
}
