// What a process uses, as Linux reports it.
import { readFileSync } from "node:fs";

const TICKS_PER_SECOND = 100;

export function cpuSeconds(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1).split(" ");
  return (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND;
}

function megabytes(pid, field) {
  return Number(readFileSync(`/proc/${pid}/status`, "utf8").match(`${field}:\\s*(\\d+)`)[1]) / 1024;
}

export const residentMb = (pid) => megabytes(pid, "VmRSS");
export const peakResidentMb = (pid) => megabytes(pid, "VmHWM");
