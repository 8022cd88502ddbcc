// The keys that senders publish. They are made for the run, so the repository holds none.
import { generateKeyPairSync, sign } from "node:crypto";

const DAY = 86_400_000;
const pairs = new Map();

function pairOf(key) {
  if (!pairs.has(key)) {
    pairs.set(key, generateKeyPairSync("rsa", { modulusLength: 2048 }));
  }
  return pairs.get(key);
}

export const rsaSign = (key, text, hash = "sha256") => sign(hash, Buffer.from(text), pairOf(key).privateKey);

export function keySetOf(keys) {
  const jwk = (kid) => ({ ...pairOf(kid).publicKey.export({ format: "jwk" }), kid, alg: "RS256", use: "sig" });
  return JSON.stringify({ keys: keys.map(jwk) });
}

function der(tag, ...parts) {
  const content = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const size = content.length;
  const length = size < 128 ? [size] : size < 256 ? [0x81, size] : [0x82, size >> 8, size & 255];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

/** Valid for a year up to so many days from now. Node makes no certificates, and OpenSSL 3.0 cannot easily date one. */
export function certificateOf(key, daysLeft = 30) {
  const sequence = (...parts) => der(0x30, ...parts);
  const date = (days) => der(0x17, new Date(Date.now() + days * DAY).toISOString().replace(/^..|[-T:]|\.\d+/g, ""));
  const sha256WithRsa = sequence(der(0x06, Buffer.from("2a864886f70d01010b", "hex")), der(0x05));
  const name = sequence(der(0x31, sequence(der(0x06, [0x55, 4, 3]), der(0x0c, "Test signer"))));
  const publicKey = pairOf(key).publicKey.export({ type: "spki", format: "der" });
  const validity = sequence(date(daysLeft - 365), date(daysLeft));
  const content = sequence(der(0x02, [1]), sha256WithRsa, name, validity, name, publicKey);
  const certificate = sequence(content, sha256WithRsa, der(0x03, [0], rsaSign(key, content)));
  const lines = certificate.toString("base64").match(/.{1,64}/g);
  return ["-----BEGIN CERTIFICATE-----", ...lines, "-----END CERTIFICATE-----", ""].join("\n");
}
