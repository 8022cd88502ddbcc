import { formatCount } from "../../../scripts/lib/table.mjs";

export const MB = 2 ** 20;

export const megabytes = (bytes) => `${formatCount(bytes / MB)} MB`;
export const micros = (value) => `${formatCount(value)} µs`;
export const millis = (value) => `${value.toFixed(1)} ms`;
export const percent = (share) => `${Math.floor(share * 100)}%`;
export const rate = (perSecond) => `${formatCount(perSecond)}/s`;
