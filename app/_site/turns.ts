// Node accepts one new connection in each iteration of the event loop, and a verifier's may be behind a crowd's. So
// the iterations must stay short, and whatever serves a visitor waits until the thread has nothing else to do.
import { setImmediate } from "node:timers/promises";

/** An iteration that handles any request takes longer. */
const IDLE_ITERATION_MS = 0.3;
/** So that a thread which is never idle still serves its visitors. */
const MAX_WAIT_MS = 20;

let lastTurn: Promise<void> = Promise.resolve();

/** Lets its callers go on one at a time, in order. The key directory takes no turn, and so goes first. */
export function waitForTurn(): Promise<void> {
  lastTurn = lastTurn.then(waitUntilIdle);
  return lastTurn;
}

async function waitUntilIdle(): Promise<void> {
  const deadline = performance.now() + MAX_WAIT_MS;
  let started: number;
  do {
    started = performance.now();
    await setImmediate();
  } while (performance.now() - started > IDLE_ITERATION_MS && started < deadline);
}
