// Each store's state in words, and Redis's memory against its watermarks.
import { badge, find, html, svg, update } from "./dom.js";
import { bytes, duration, number } from "./format.js";

function card(name, store, [level, state, words], ...more) {
  return html(
    "section",
    { class: "card", "data-store": name },
    html(
      "div",
      { class: "heading" },
      html("h2", {}, `${name} `, html("span", { class: "muted" }, store.server)),
      badge(level, state),
    ),
    html("p", {}, words),
    Boolean(store.fault) && html("p", { class: "fault" }, store.fault),
    ...more,
  );
}

function redisState(node) {
  if (!node.up) return ["bad", "Down", "Takes no writes."];
  if (node.spilling) return ["warn", "Spilling", "Short of memory. What is left is kept for the workers."];
  if (node.evicting) return ["warn", "Evicting", "Takes writes, but deletes keys when it is full."];
  return ["good", "Up", "Takes writes."];
}

function memory(node, level) {
  if (!(node.limitBytes > 0)) {
    const words = "No memory limit is known, so only an OOM error starts a spill. Set maxmemory or redis.maxMemory.";
    const used = node.usedBytes > 0 ? `${bytes(node.usedBytes)} used.` : "Its memory is unknown.";
    return node.up ? [html("p", { class: "muted" }, `${used} ${words}`)] : [];
  }
  const percent = (100 * node.usedBytes) / node.limitBytes;
  const usage = `${bytes(node.usedBytes)} of ${bytes(node.limitBytes)} (${Math.round(percent)}%)`;
  const mark = (at) => svg("line", { x1: `${at}%`, x2: `${at}%`, y1: 0, y2: 22 });
  const marks = `resumes below ${node.resumeBelowPercent}% · spills above ${node.spillAbovePercent}%`;
  return [
    svg(
      "svg",
      { class: `meter ${node.up ? level : "muted"}`, role: "img", "aria-label": "Memory" },
      svg("rect", { class: "track", y: 4, width: "100%", height: 14, rx: 4 }),
      svg("rect", { y: 4, width: `${Math.min(100, percent).toFixed(1)}%`, height: 14, rx: 4 }),
      mark(node.resumeBelowPercent),
      mark(node.spillAbovePercent),
    ),
    html(
      "div",
      { class: "heading" },
      html("b", {}, node.up ? usage : `${usage} when last seen`),
      html("span", { class: "muted" }, marks),
    ),
  ];
}

function records({ idempotency }) {
  if (!(idempotency?.records > 0 || idempotency?.forgotten > 0)) return [];
  const size = `Idempotency records take about ${bytes(idempotency.bytes)}.`;
  const loss =
    idempotency.forgotten > 0 ? ` Forgotten early, to make room for jobs: ${number(idempotency.forgotten)}.` : "";
  return [html("p", { class: loss ? "fault" : "muted" }, size + loss)];
}

function redisCard(node) {
  const state = redisState(node);
  return card("Redis", node, state, ...memory(node, state[0]), ...records(node));
}

export function showStores({ redis, postgres }) {
  const figures = postgres.readSecondsAgo === null ? "unknown" : `those of ${duration(postgres.readSecondsAgo)} ago`;
  const postgresState = postgres.up
    ? ["good", "Up", "Takes writes, so a job that Redis cannot take is kept in the outbox."]
    : ["bad", "Down", `No job can be deferred or replayed. The outbox's figures are ${figures}.`];
  update(find("#stores"), redis.map(redisCard), card("Postgres", postgres, postgresState));
}
