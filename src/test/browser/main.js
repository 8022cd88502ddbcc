// One page in headless Chromium. Each line of input is a command, and gets one line of JSON in return.
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ],
});
// In a zone other than UTC, a time in the wrong one shows.
const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, timezoneId: "Asia/Kolkata" });
page.setDefaultTimeout(20_000);

const problems = [];
let origin;
page.on("pageerror", (error) => problems.push(error.message));
page.on("console", (message) => {
  // A refused or failed call is the page's to report. A breach of the content security policy is not.
  if (message.type() === "error" && !message.text().startsWith("Failed to load resource")) {
    problems.push(message.text());
  }
});
page.on("request", (request) => {
  if (new URL(request.url()).origin !== origin) problems.push(`fetched ${request.url()}`);
});

const commands = {
  async open(url) {
    // The last test's page would go on polling its own gateway.
    await page.goto("about:blank");
    origin = new URL(url).origin;
    await page.goto(url);
  },
  click: (selector) => page.locator(selector).click(),
  // A click where the pointer is, whatever has come to lie there. Its count is 2 for the second half of a double click.
  async clickAgain(clickCount) {
    await page.mouse.down({ clickCount });
    await page.mouse.up({ clickCount });
  },
  hover: (selector) => page.locator(selector).hover(),
  type: (key) => page.keyboard.press(key),
  select: (selector, value) => page.locator(selector).selectOption(value),
  fill: (selector, text) => page.locator(selector).fill(text),
  texts: (selector) => page.locator(selector).filter({ visible: true }).allInnerTexts(),
  evaluate: (expression) => page.evaluate(expression),
  async emulate(width, height, colorScheme) {
    await page.setViewportSize({ width, height });
    await page.emulateMedia({ colorScheme });
  },
  problems: () => problems.splice(0),
  close: () => browser.close(),
};

for await (const line of createInterface({ input: process.stdin })) {
  const [command, ...parameters] = JSON.parse(line);
  try {
    console.log(JSON.stringify({ result: (await commands[command](...parameters)) ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ failure: error.message }));
  }
}
await browser.close();
