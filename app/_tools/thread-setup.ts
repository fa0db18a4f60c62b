// React comes with Next.js's runtime, which wraps the console. Unless this global is there first, as it is on the
// server's own thread, every message to the console throws.
import { AsyncLocalStorage } from "node:async_hooks";

Object.assign(globalThis, { AsyncLocalStorage });
