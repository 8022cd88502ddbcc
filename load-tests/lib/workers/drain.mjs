// One timed run through a backlog.
import { formatCount } from "../../../scripts/lib/table.mjs";
import { mustHappen } from "../backlog/cost.mjs";
import { micros, rate } from "../history/format.mjs";
import { cpuSeconds } from "../process.mjs";
import { median, repeat } from "../statistics.mjs";

export const DRAIN_COLUMNS = [
  "Median",
  "Each round",
  "CPU per job: Node.js",
  "Gateway",
  "Redis",
  "Lost",
  "Repeated",
  "Left in Redis",
];

/** Counts how often each of the jobs that `addJobs` has numbered is done. */
export class Tally {
  total = 0;
  #times;

  constructor(jobs) {
    this.#times = new Uint32Array(jobs);
  }

  count({ data }) {
    this.#times[data.number]++;
    this.total++;
  }

  get lost() {
    return this.#times.filter((times) => times === 0).length;
  }

  get repeated() {
    return this.total - (this.#times.length - this.lost);
  }

  /** Throws if the jobs stop coming before that. */
  async awaitAll() {
    while (this.total < this.#times.length) {
      const before = this.total;
      await mustHappen(() => this.total > before, 10);
    }
  }
}

/** A completed job is removed, so one in any state has not completed. */
export const countLeft = (queue) => queue.getJobCountByTypes();

export async function timeDrain(gateway, jobs, drain) {
  const pids = [process.pid, gateway.pid, process.env.REDIS_PID];
  const before = pids.map(cpuSeconds);
  const began = performance.now();
  await drain();
  return {
    perSecond: (jobs * 1000) / (performance.now() - began),
    cpuMicros: pids.map((pid, at) => ((cpuSeconds(pid) - before[at]) * 1e6) / jobs),
  };
}

/**
 * The contenders take turns, so that a machine whose speed wanders slows all alike. Each has a `title`, a `drain` and
 * the `warmUpShare` of a round's jobs that it needs first. The warm-up counts for correctness alone.
 */
export async function compare(contenders, { jobs, rounds }) {
  const round = (sizeFor) =>
    repeat(contenders.length, async (at) => {
      const { title, drain } = contenders[at];
      const run = await drain(sizeFor(contenders[at]));
      console.error(`    ${title}: ${rate(run.perSecond)}`);
      return run;
    });
  const warmUp = await round(({ warmUpShare }) => jobs * warmUpShare);
  const measured = await repeat(rounds, () => round(() => jobs));
  return contenders.map(({ title }, at) => {
    const runs = measured.map((all) => all[at]);
    const perSecond = median(runs.map((run) => run.perSecond));
    const eachRound = runs.map((run) => formatCount(run.perSecond)).join("; ");
    const cpu = runs[0].cpuMicros.map((_, which) => micros(median(runs.map((run) => run.cpuMicros[which]))));
    const faults = ["lost", "repeated", "left"].map((fault) =>
      runs.reduce((sum, run) => sum + run[fault], warmUp[at][fault]),
    );
    return {
      perSecond,
      isExact: faults.every((count) => count === 0),
      row: [title, rate(perSecond), eachRound, ...cpu, ...faults.map(formatCount)],
    };
  });
}
