import { connect } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { gateway } from "./gateway.mjs";

const OPENED_AT_ONCE = 200;
const HELD_MS = 3000;

/** Sends the text on each of many connections, and then nothing. Counts each one's status, or else how it ended. */
export async function stall(text, connections) {
  const opened = [];
  function open() {
    const client = { outcome: "open", socket: connect(gateway.ports.public, "127.0.0.1") };
    const endedAs = (outcome) => {
      client.outcome = client.outcome === "open" ? outcome : client.outcome;
    };
    client.socket.on("data", (reply) => endedAs(`${reply}`.split(" ")[1]));
    client.socket.on("error", () => endedAs("closed")).on("close", () => endedAs("closed"));
    opened.push(client);
    return new Promise((resolve) => client.socket.write(text, resolve));
  }
  while (opened.length < connections) {
    await Promise.all(Array.from({ length: OPENED_AT_ONCE }, open));
  }
  await sleep(HELD_MS);
  const replies = {};
  for (const { outcome, socket } of opened) {
    replies[outcome] = (replies[outcome] ?? 0) + 1;
    socket.destroy();
  }
  return { replies };
}
