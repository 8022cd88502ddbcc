// Senders that each wait for a reply before their next request. They use bare sockets, to leave the cores to the gateway.
import { connect } from "node:net";
import { TOKEN } from "../launch-gateway.mjs";

export const KILOBYTE = JSON.stringify({ noise: "0123456789".repeat(100) });

export function post(path, body, headers) {
  const lines = Object.entries({ host: "forebay", "content-length": body.length, ...headers });
  const head = `POST ${path} HTTP/1.1\r\n${lines.map((line) => `${line.join(": ")}\r\n`).join("")}\r\n`;
  return Buffer.concat([Buffer.from(head), Buffer.from(body)]);
}

export function postJob(queue) {
  return post(`/v1/queues/${queue}/jobs`, `{"name":"work","data":${KILOBYTE}}`, { authorization: `Bearer ${TOKEN}` });
}

/** Sends the requests round and round. Resolves as `sendWhile` does. */
export function flood(port, requests, connections, seconds) {
  const endsAt = performance.now() + seconds * 1000;
  const inTurn = (number) => requests[number % requests.length];
  return sendWhile(() => performance.now() < endsAt, port, inTurn, connections);
}

/** Each connection sends at least once. Resolves to how many were sent, and how many of those were acknowledged. */
export async function sendWhile(hasMore, port, requestOf, connections) {
  const began = performance.now();
  let acknowledged = 0;
  let sent = 0;
  const sender = () =>
    new Promise((resolve, reject) => {
      const socket = connect({ host: "127.0.0.1", port, noDelay: true }).setEncoding("latin1");
      const send = () => socket.write(requestOf(sent++));
      let reply = "";
      socket.setTimeout(30_000, () => socket.destroy(new Error("no reply in 30 s")));
      socket.on("connect", send).on("error", reject).on("close", resolve);
      socket.on("data", (chunk) => {
        reply += chunk;
        const head = /^HTTP\/1.1 (\d+).*?content-length: (\d+).*?\r\n\r\n/is.exec(reply);
        if (head && reply.length === head[0].length + Number(head[2])) {
          acknowledged += head[1] < 300 ? 1 : 0;
          reply = "";
          if (hasMore(sent)) {
            send();
          } else {
            socket.end();
          }
        }
      });
    });
  await Promise.all(Array.from({ length: connections }, sender));
  return { sent, acknowledged, perSecond: acknowledged / ((performance.now() - began) / 1000) };
}
