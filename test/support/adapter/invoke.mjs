// Serves one packed function on PORT, from the working folder. Its argument is the function's entry file.
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { resolve } from "node:path";

const [entry] = process.argv.slice(2);
const require = createRequire(resolve(entry));
require("next/setup-node-env");
const { handler } = await require(resolve(entry));
const context = () => ({ waitUntil() {}, requestMeta: { relativeProjectDir: "." } });

createServer((request, response) => handler(request, response, context())).listen(
  process.env.PORT,
  "127.0.0.1",
);
