// Prints both contenders' results side by side, draws the chart, and fails if the counts do not add up.
import { readFileSync, writeFileSync } from "node:fs";
import { formatCount } from "../../../scripts/lib/table.mjs";
import { describeMachine, markdownTable } from "../markdown.mjs";
import { median } from "../statistics.mjs";
import { drawChart } from "./chart.mjs";

const { MEASURE_SECONDS, REDIS_FSYNC, ROUNDS } = process.env;
const CHARTED = ["Into BullMQ", "Redis full, into Postgres", "Replay"];
const PACED = "At half the baseline's rate";

const [resultsDir, chartFile] = process.argv.slice(2);
const both = ["baseline", "forebay"].map((name) => ({
  name,
  ...JSON.parse(readFileSync(`${resultsDir}/${name}.json`, "utf8")),
}));
const medians = (title, figure) => both.map(({ samples }) => median(samples[title].map((sample) => sample[figure])));
const millis = (value) => (Number.isFinite(value) ? `${value.toFixed(1)} ms` : "");

function rateRow(title) {
  const [baseline, forebay] = medians(title, "perSecond");
  return [
    title,
    ...[baseline, forebay].map(formatCount),
    `${(forebay / baseline).toFixed(1)}x`,
    medians(title, "p99Ms").map(millis).filter(Boolean).join(" / "),
    `${medians(title, "cpuMicros").map(formatCount).join(" / ")} µs`,
  ];
}

function otherRows() {
  const p99 = medians(PACED, "p99Ms");
  const rate = formatCount(medians(PACED, "perSecond")[0]);
  return [
    [`p99 at ${rate}/s, half the baseline's top rate`, ...p99.map(millis)],
    ["Peak resident memory, 1 KB loads", ...both.map(({ residentMb }) => `${formatCount(residentMb)} MB`)],
    ["From start to the first acknowledgement", ...both.map(({ startSeconds }) => `${startSeconds.toFixed(2)} s`)],
  ];
}

function checkCounts({ name, samples }) {
  for (const [title, results] of Object.entries(samples)) {
    for (const { acknowledged, unanswered, stored, failed, deferred } of results) {
      if (acknowledged === 0 || failed > 0 || stored < acknowledged || stored > acknowledged + unanswered) {
        console.log(`WRONG: ${name}, ${title}: ${acknowledged} acknowledged, ${stored} stored, ${failed} failed.`);
        process.exitCode = 1;
      } else if (deferred > 0) {
        console.log(`${name}, ${title}: ${formatCount(deferred)} jobs were deferred although Redis had room.`);
      }
    }
  }
  const total = (count) =>
    formatCount(
      Object.values(samples)
        .flat()
        .reduce((sum, result) => sum + result[count], 0),
    );
  console.log(`${name}: ${total("acknowledged")} acknowledged, ${total("stored")} stored.`);
}

const heading = ["Jobs a second", "Baseline", "Forebay", "Ratio", "p99, each", "CPU per job, each"];
const titles = Object.keys(both[0].samples).filter((title) => title !== PACED);
console.log(
  `\n${describeMachine()}; appendfsync ${REDIS_FSYNC}. Medians of ${ROUNDS} loads of ${MEASURE_SECONDS} s.\n`,
);
console.log(`${markdownTable(heading, titles.map(rateRow))}\n`);
console.log(`${markdownTable(["", "Baseline", "Forebay"], otherRows())}\n`);
both.forEach(checkCounts);

const rates = CHARTED.map((title) => {
  const [baseline, forebay] = medians(title, "perSecond");
  return { title, baseline, forebay };
});
writeFileSync(chartFile, drawChart("Signed 1 KB webhooks a second, over 64 connections", rates));
console.log(`The chart is in ${chartFile}.`);
