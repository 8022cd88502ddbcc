import { randomInt } from "node:crypto";
import { createServer } from "node:net";

const given = new Set();

function isFree(port) {
  return new Promise((resolve) => {
    const server = createServer().on("error", () => resolve(false));
    server.listen(port, "127.0.0.1", () => server.close(() => resolve(true)));
  });
}

/** A loopback port below those that the system hands out, so that it is still free when a killed server returns. */
export async function lastingPort() {
  for (let attempt = 0; attempt < 100; attempt++) {
    // The integration tests, which may run at the same time, take theirs from 20,000 up.
    const port = randomInt(10_000, 20_000);
    if (!given.has(port) && (await isFree(port))) {
      given.add(port);
      return port;
    }
  }
  throw new Error("found no free port from 10000 to 19999");
}
