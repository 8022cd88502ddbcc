import { once } from "node:events";
import { connect, createServer } from "node:net";

/** Puts a store a round trip away. Gives the URL to reach it by, and a switch that cuts it off. */
export async function distant(storeUrl, roundTripMs) {
  const url = new URL(storeUrl);
  const storePort = Number(url.port);
  const clients = new Set();
  let isCut = false;
  const later = roundTripMs > 0 ? (step) => setTimeout(step, roundTripMs) : (step) => step();
  const relay = createServer({ noDelay: true }, (client) => {
    if (isCut) {
      client.destroy();
      return;
    }
    const store = connect({ host: "127.0.0.1", port: storePort, noDelay: true });
    clients.add(client);
    client.on("data", (chunk) => later(() => store.write(chunk)));
    client.on("close", () => {
      clients.delete(client);
      later(() => store.end());
    });
    store.pipe(client);
    client.on("error", () => {});
    store.on("error", () => client.destroy());
  });
  await once(relay.listen(0, "127.0.0.1"), "listening");
  url.port = relay.address().port;
  return {
    url: url.href,
    setCut(cut) {
      isCut = cut;
      for (const client of cut ? clients : []) {
        client.destroy();
      }
    },
  };
}
