// npm run bench [-- NAME...]. Each benchmark has a process of its own, so that one's heap does not slow the next.
import { spawnSync } from "node:child_process";
import { cpus } from "node:os";
import { fileURLToPath } from "node:url";

const ALL = [
  "signatures",
  "site",
  "robots",
  "proxy",
  "broad-crawl",
  "rendering",
  "fleet",
  "record",
  "report",
  "my-site",
  "logs",
  "log-memory",
  "endurance",
];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : ALL;
if (!chosen.every((name) => ALL.includes(name))) {
  console.error(`The benchmarks are: ${ALL.join(", ")}`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} ${process.arch} cores`);
for (const name of chosen) {
  const { status } = spawnSync(
    process.execPath,
    [
      "--expose-gc",
      "--disable-warning=ExperimentalWarning",
      fileURLToPath(new URL(`${name}.mjs`, import.meta.url)),
    ],
    { stdio: "inherit" },
  );
  if (status !== 0) process.exitCode = 1;
}
