// How often something is read again in the background: never twice at once, and less often the longer it takes.

const LEAST_PAUSE_MS = 1_500;
const PAUSE_PER_MS_TAKEN = 10;

export function pace() {
  let latest = { dueAt: 0 };
  return {
    isDue: () => !document.hidden && performance.now() >= latest.dueAt,
    async time(read) {
      const turn = { dueAt: Infinity };
      const start = performance.now();
      latest = turn;
      try {
        return await read();
      } finally {
        const end = performance.now();
        turn.dueAt = end + Math.max(LEAST_PAUSE_MS, PAUSE_PER_MS_TAKEN * (end - start));
      }
    },
  };
}
