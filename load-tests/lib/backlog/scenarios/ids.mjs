import { formatCount } from "../../../../scripts/lib/table.mjs";
import { consume, IDS, judge, PER_REQUEST, percentUsed, send, settle, start } from "../small-redis.mjs";

const SENDERS = 2;

/** Sends a million jobs with an id each through a small Redis, whose consumers keep up. */
export default async function sendMillionIds() {
  await start();
  let [next, arrived, peak] = [0, 0, 0];
  const look = async () => {
    const [jobs, percent] = await Promise.all([consume(), percentUsed()]);
    arrived += jobs;
    peak = Math.max(peak, percent);
  };
  const began = performance.now();
  const sender = async () => {
    while (next < IDS / PER_REQUEST) {
      await send(next++);
      await look();
    }
  };
  await Promise.all(Array.from({ length: SENDERS }, sender));
  const rate = IDS / ((performance.now() - began) / 1000);
  await settle(look);
  const { isMet, rows } = await judge(IDS);
  await look();
  return {
    isMet: isMet && arrived === IDS,
    heading: [`${formatCount(IDS)} ids through a Redis of 128 MB`, "Result"],
    rows: [
      ["Added, in arrays", `${formatCount(rate)}/s`],
      ["Jobs that arrived", formatCount(arrived)],
      ["Most of the limit used", `${peak}%`],
      ...rows,
    ],
  };
}
