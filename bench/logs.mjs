// LAYOUTS=all adds more layouts, and LAYOUTS=a,b picks some. LINES_READ and ROUNDS make a run shorter.
import assert from "node:assert";
import { createWriteStream, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { findProgram } from "../test/support/programs.mjs";
import { LAYOUTS, MORE_LAYOUTS } from "./log-layouts.mjs";
import { AUDIT, folder, MILLION, run } from "./log-runs.mjs";
import { logChunks } from "./log-traffic.mjs";
import { interleaved, median, megabytes, printRatios } from "./support.mjs";

const LINES = Number(process.env.LINES_READ ?? MILLION);
const ROUNDS = Number(process.env.ROUNDS ?? 5);
const everyLayout = { ...LAYOUTS, ...MORE_LAYOUTS };
const chosen =
  process.env.LAYOUTS === "all"
    ? Object.keys(everyLayout)
    : (process.env.LAYOUTS?.split(",") ?? Object.keys(LAYOUTS));

const BARE = `let lines = 0;
  for await (const line of (await import("node:readline")).createInterface({ input: (await import("node:fs")).createReadStream(process.argv[1]), crlfDelay: Infinity })) lines++;
  console.log(JSON.stringify({ lines }));`;

async function writeLog(name) {
  assert(name in everyLayout, `The layouts are: ${Object.keys(everyLayout).join(", ")}`);
  const log = join(folder, name === "stock" ? "stock.log" : "other.log");
  const layout = everyLayout[name];
  await pipeline(logChunks(LINES, { layout, scattered: layout.scattered }), createWriteStream(log));
  return log;
}

async function timeBareRead(log) {
  const { time, result } = await run(process.execPath, ["--input-type=module", "-e", BARE, log]);
  assert(result.lines >= LINES);
  return time;
}

async function timeAudit(log, args = []) {
  const { time, result } = await run(process.execPath, [...AUDIT, ...args, log]);
  assert(result.lines === LINES && !result.skipped && result.bots.requests > LINES / 3);
  return time;
}

async function timeGoAccess(program, log) {
  const { time, result } = await run(program, [
    log,
    "--log-format=COMBINED",
    "--no-global-config",
    "-o",
    "json",
  ]);
  assert.equal(result.general.valid_requests, LINES);
  return time;
}

const printRow = (name, ...cells) =>
  console.log(`  ${name.padEnd(20)}${cells.map((cell) => cell.padStart(11)).join("")}`);
const ratio = (times, baseline) => median(times.map((time, round) => time / baseline[round])).toFixed(2);
const milliseconds = (times) => `${Math.round(median(times)).toLocaleString("en")} ms`;

const stockLog = await writeLog("stock");
console.log(
  `\n${LINES.toLocaleString("en")} log lines, whole process, each layout beside a bare readline of its own file`,
);
printRow("", "size", "bare read", "audit", "to bare", "to stock");
for (const name of chosen) {
  const isStock = name === "stock";
  const log = isStock ? stockLog : await writeLog(name);
  const {
    bare,
    audit,
    stock = audit,
  } = await interleaved(
    {
      bare: () => timeBareRead(log),
      audit: () => timeAudit(log, everyLayout[name].args),
      ...(!isStock && { stock: () => timeAudit(stockLog) }),
    },
    ROUNDS,
  );
  printRow(
    name,
    megabytes(statSync(log).size),
    milliseconds(bare),
    milliseconds(audit),
    ratio(audit, bare),
    ratio(audit, stock),
  );
  if (!isStock) rmSync(log);
}

const goAccess = findProgram("goaccess");
if (goAccess) {
  const times = {
    GoAccess: [await timeGoAccess(goAccess, stockLog)],
    "botseal logs": [await timeAudit(stockLog)],
  };
  printRatios("The stock layout, beside GoAccess", times, "ms");
} else console.log("  GoAccess is not installed (Debian: goaccess), so it is left out.");
