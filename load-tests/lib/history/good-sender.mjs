import { Sender } from "../overload/sender.mjs";
import { cpuSeconds } from "../process.mjs";

export const GOOD_PER_SECOND = 100;

/** Sends the webhooks in turn, each with a new delivery id, and keeps to its rate whatever the replies. */
export class GoodSender extends Sender {
  /** What came of the floods that it met. */
  forged = { acknowledged: 0, failed: 0, seconds: 0, cpuSeconds: 0 };
  #gateway;
  #request;

  constructor(gateway, requests, newId) {
    super(gateway.ports.public);
    const send = (message) => {
      const { headers, body } = requests[this.sent % requests.length];
      for (const [name, value] of Object.entries({ ...headers, "x-github-delivery": newId() })) {
        message.setHeader(name, value);
      }
      message.end(body);
    };
    this.#gateway = gateway;
    this.#request = { path: requests[0].path, jobs: 1, send };
  }

  async sendFor(seconds) {
    await this.offer(this.#request, { perSecond: GOOD_PER_SECOND, seconds });
    // The gateway might close an idle connection just as the next load takes it up.
    this.close();
  }

  async sendBeside(flood, seconds) {
    const cpuBefore = cpuSeconds(this.#gateway.pid);
    const [result] = await Promise.all([flood(this.#gateway, seconds), this.sendFor(seconds)]);
    result.cpuSeconds = cpuSeconds(this.#gateway.pid) - cpuBefore;
    for (const figure of Object.keys(this.forged)) {
      this.forged[figure] += result[figure];
    }
  }
}
