// How long a change that one gateway has confirmed takes to be in force on another.
import { setTimeout as sleep } from "node:timers/promises";
import { until } from "../../../scripts/lib/until.mjs";
import { repeat } from "../statistics.mjs";
import { changeTenants, webhookOf } from "./gateway.mjs";

async function statusAt({ ports }, tenant, secret) {
  const { path, headers, body } = webhookOf(tenant, "{}", secret);
  const options = { method: "POST", headers, body, signal: AbortSignal.timeout(10_000) };
  const reply = await fetch(`http://127.0.0.1:${ports.public}${path}`, options);
  await reply.arrayBuffer();
  return reply.status;
}

async function millisUntil(status, gateway, tenant, secret) {
  const began = performance.now();
  const hasCome = async () => (await statusAt(gateway, tenant, secret)) === status;
  return (await until(hasCome, { timeoutMs: 10_000, everyMs: 10 })) ? performance.now() - began : Infinity;
}

/** Resolves to the milliseconds of each try, and to whether each new tenant's very first webhook was taken. */
export function measurePropagation(writer, reader, tries) {
  return repeat(tries, async (number) => {
    const tenant = `new-${number}`;
    await changeTenants(writer, "PUT", `/${tenant}`, { secrets: ["first"] });
    const began = performance.now();
    const isTakenAtOnce = (await statusAt(reader, tenant, "first")) === 200;
    const added = performance.now() - began;
    // Otherwise each change would come at the same point between two of the reader's readings.
    await sleep(Math.random() * 500);
    await changeTenants(writer, "PUT", `/${tenant}`, { secrets: ["second"] });
    const changed = await millisUntil(200, reader, tenant, "second");
    await changeTenants(writer, "DELETE", `/${tenant}`);
    return { isTakenAtOnce, added, changed, removed: await millisUntil(404, reader, tenant, "second") };
  });
}
