import { randomUUID } from "node:crypto";
import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { post } from "../backlog/flood.mjs";
import { runWrk } from "../speed/wrk.mjs";

export const CONNECTIONS = 64;
const SCRIPT = fileURLToPath(new URL("rotate.lua", import.meta.url));

let loads = 0;

export function withDeliveryId({ path, headers, body }, id) {
  return post(path, body, { ...headers, "x-github-delivery": id });
}

/**
 * Gives a load that sends these requests in turn, as fast as the replies come, and goes on from the last that was
 * acknowledged. It resolves as `postFlatOut` does.
 */
export function rotationOf(requests) {
  const file = `${process.env.LOG_DIR}/requests-${randomUUID()}`;
  const messages = requests.map((request) => withDeliveryId(request, "DELIVERY"));
  writeFileSync(file, Buffer.concat(messages.flatMap((message) => [Buffer.from(`${message.length}\n`), message])));
  let sent = 0;
  return async ({ ports }, seconds) => {
    const target = ["--script", SCRIPT, `http://127.0.0.1:${ports.public}`];
    const result = await runWrk(CONNECTIONS, seconds, [...target, "--", file, `${++loads}`, `${sent}`]);
    sent += result.acknowledged;
    return result;
  };
}
