// An application that takes pushes.
import { createHmac, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";

const KEY = randomBytes(32);
const MOST_AGE_SECONDS = 300;

function isSigned(headers, body) {
  const { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": signatures = "" } = headers;
  const expected = Buffer.from(
    `v1,${createHmac("sha256", KEY).update(`${id}.${timestamp}.`).update(body).digest("base64")}`,
  );
  const matches = (given) => given.length === expected.length && timingSafeEqual(given, expected);
  return (
    Math.abs(Date.now() / 1000 - timestamp) <= MOST_AGE_SECONDS &&
    signatures.split(" ").some((signature) => matches(Buffer.from(signature)))
  );
}

export class Endpoint {
  secret = `whsec_${KEY.toString("base64")}`;
  badSignatures = 0;
  #server = createServer({ keepAliveTimeout: 0 }, (request, response) => this.#read(request, response));
  #held = [];
  #onJob;

  /** Resolves to its URL. */
  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${this.#server.address().port}/jobs`;
  }

  /** Answers nothing until `open`. The pushes then fill their concurrency, and a backlog builds up behind them. */
  hold() {
    this.#onJob = undefined;
  }

  open(onJob) {
    this.#onJob = onJob;
    for (const answer of this.#held.splice(0)) {
      answer();
    }
  }

  #read(request, response) {
    const chunks = [];
    const answer = () => this.#answer(request.headers, Buffer.concat(chunks), response);
    request.on("data", (chunk) => chunks.push(chunk));
    request.on("end", () => (this.#onJob ? answer() : this.#held.push(answer)));
  }

  /** A bad signature is counted and not refused, so that the run ends and reports it. */
  #answer(headers, body, response) {
    this.badSignatures += isSigned(headers, body) ? 0 : 1;
    this.#onJob(JSON.parse(body));
    response.end();
  }
}
