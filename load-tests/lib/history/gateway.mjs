// A gateway with the source `github`, as an operator sees it.
import { readMetric } from "../../../scripts/lib/metrics.mjs";
import { until } from "../../../scripts/lib/until.mjs";
import { launchGateway, TOKEN } from "../launch-gateway.mjs";
import { SECRET } from "./webhooks.mjs";

export const WEEK = { keep: "7d" };
const PATIENCE_MS = 60_000;

/** Its one queue has its name, so that two can share the stores. The settings are top-level keys of its configuration. */
export async function startGateway(queue, settings = {}, otherSources = []) {
  const source = { provider: "github", secrets: [SECRET], routes: [{ queue }] };
  const sources = Object.fromEntries(["github", ...otherSources].map((name) => [name, source]));
  const queues = { [queue]: { defaults: { removeOnComplete: true } } };
  return { ...(await launchGateway({ queues, sources, ...settings }, queue)), queue };
}

export async function admin({ ports }, path) {
  const options = { headers: { authorization: `Bearer ${TOKEN}` }, signal: AbortSignal.timeout(PATIENCE_MS) };
  const reply = await fetch(`http://127.0.0.1:${ports.admin}/admin/v1${path}`, options);
  if (!reply.ok) {
    throw new Error(`${path} answered ${(await reply.text()).slice(0, 300)}`);
  }
  return reply.json();
}

export const countRecorded = ({ ports }) => readMetric(ports.admin, "forebay_history_recorded_total");

export async function awaitWritten({ ports }) {
  const isWritten = async () => (await readMetric(ports.admin, "forebay_history_buffered_bytes")) === 0;
  if (!(await until(isWritten, { timeoutMs: PATIENCE_MS, everyMs: 20 }))) {
    throw new Error("history has not emptied its buffer");
  }
}

export async function awaitEmptyOutbox(gateway) {
  const isEmpty = async () => (await admin(gateway, "/outbox?limit=1")).rows.length === 0;
  if (!(await until(isEmpty, { timeoutMs: PATIENCE_MS }))) {
    throw new Error("the outbox does not run empty");
  }
}
