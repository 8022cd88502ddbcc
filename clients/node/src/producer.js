/** What code written for BullMQ expects of an object that holds a connection. */
class Producer {
  /** @type {Set<Promise<unknown>>} */
  #underWay = new Set();

  /** BullMQ's `close` lets earlier calls finish, and a program may count on that before it exits. */
  async close() {
    await Promise.allSettled(this.#underWay);
  }

  async disconnect() {}

  async waitUntilReady() {}

  on() {
    return this;
  }

  once() {
    return this;
  }

  off() {
    return this;
  }

  /**
   * @protected
   * @template T
   * @param {Promise<T>} call
   */
  track(call) {
    this.#underWay.add(call);
    return call.finally(() => this.#underWay.delete(call));
  }
}

exports.Producer = Producer;
