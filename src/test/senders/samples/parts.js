import { createHmac } from "node:crypto";

export const TEXT = "hello, Grüße 🌊";
/** When every event happened. Only the time of an attempt moves. */
export const AT = "2026-01-02T03:04:05.000Z";
export const AT_MILLIS = Date.parse(AT);
export const AT_SECONDS = AT_MILLIS / 1000;
/** Names a subscription, an account or an object, and so is shared by distinct events. */
export const SHARED = "5b0c7e52-93d4-4a1f-8c66-2f7d1e09ab34";

export const hmac = (key, text, encoding = "hex", hash = "sha256") =>
  createHmac(hash, key).update(text).digest(encoding);
export const base64 = (text) => Buffer.from(text).toString("base64");

export function jwt(header, claims, sign) {
  const signed = [header, claims].map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${signed}.${header.alg === "none" ? "" : sign(signed)}`;
}
