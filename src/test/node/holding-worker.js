// A worker over HTTP, which reports each job that it gets. After some jobs, every loop keeps its next batch and renews
// the leases, until a line comes on standard input.
import { setTimeout as pause } from "node:timers/promises";

const { token, queue, ports, loops, batch, holdAfter } = JSON.parse(process.argv[2]);
const RETRY_MS = 20;
const RENEWAL_MS = 200;

let handled = 0;
let isReleased = false;
process.stdin.on("data", () => (isReleased = true)).on("end", () => process.exit());

/** Starts with the gateway at this place in `ports`, and turns to the next whenever one does not answer. */
async function post(home, verb, body) {
  for (let turn = home; ; turn++) {
    const port = ports[turn % ports.length];
    const options = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
    try {
      const reply = await fetch(`http://127.0.0.1:${port}/v1/queues/${queue}/${verb}`, options);
      const answer = await reply.json();
      if (reply.ok) {
        return { ...answer, port };
      }
      console.log(`${verb} got ${JSON.stringify(answer)}`);
    } catch {
      // The gateway is dead.
    }
    await pause(RETRY_MS);
  }
}

async function work(home) {
  while (true) {
    const { jobs, port } = await post(home, "lease", { max: batch, wait: "20s" });
    const receipts = jobs.map(({ receipt }) => receipt);
    const isHeld = handled >= holdAfter && !isReleased;
    handled += jobs.length;
    for (const { id, attempt } of jobs) {
      console.log(JSON.stringify({ id, attempt, via: `${port}`, isHeld }));
    }
    if (jobs.length > 0) {
      while (isHeld && !isReleased) {
        await post(home, "extend", { receipts });
        await pause(RENEWAL_MS);
      }
      await post(home, "ack", { receipts });
    }
  }
}

await Promise.all(Array.from({ length: loops }, (_, loop) => work(loop)));
