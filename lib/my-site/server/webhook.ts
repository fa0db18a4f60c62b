// Tells the operator of owners' changes, by a POST to BOTSEAL_WEBHOOK_URL.
import { setTimeout as sleep } from "node:timers/promises";
import { BotsealError, messageOf } from "../../base/errors.ts";
import { DAY_MS } from "../../database/totals.ts";

export interface OwnerEvent {
  event: "excluded" | "exclusion-lifted" | "delay-set" | "delay-lifted" | "robots-dropped";
  domain: string;
  text: string;
}

/** Never rejects. It resolves once the event is delivered, or after a second if that takes longer. */
export type Webhook = (event: OwnerEvent) => Promise<void>;

const TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 300_000;
const MAX_WAITING = 1000;
// A serverless host freezes the process once it has answered, so the first attempt is worth a short wait.
const CALLER_WAIT_MS = 1000;

/** A chat service's URL is its password, so no message holds it. */
export function webhookFromEnvironment(): Webhook | undefined {
  const text = process.env.BOTSEAL_WEBHOOK_URL?.trim();
  if (!text) return undefined;
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return createWebhook(url);
  throw new BotsealError("bad-argument", "BOTSEAL_WEBHOOK_URL is not a URL that can be posted to.", {
    hint: "Write it like https://chat.example/hooks/SECRET, with no user name or password before the host.",
  });
}

/** Events are sent one at a time, so that a retried exclusion cannot arrive after it was lifted. */
function createWebhook(url: URL): Webhook {
  let queue: Promise<unknown> = Promise.resolve();
  let waiting = 0;

  return async (event) => {
    if (waiting >= MAX_WAITING)
      return logFailure(event, `${MAX_WAITING} events are waiting`, "It is dropped");
    const deadline = performance.now() + DAY_MS;
    waiting++;
    queue = queue.then(() => deliver(url, event, deadline)).finally(() => waiting--);
    await Promise.race([queue, sleep(CALLER_WAIT_MS, undefined, { ref: false })]);
  };
}

async function deliver(url: URL, event: OwnerEvent, deadline: number): Promise<void> {
  for (let pause = FIRST_RETRY_MS; ; pause = Math.min(2 * pause, LONGEST_RETRY_MS)) {
    const problem = await post(url, event);
    if (problem === undefined) return;
    if (performance.now() > deadline) return logFailure(event, problem, "It is dropped after a day");
    logFailure(event, problem, `It is tried again in ${pause / 1000} s`);
    await sleep(pause, undefined, { ref: false });
  }
}

/** Returns what went wrong, if anything. */
async function post(url: URL, event: OwnerEvent): Promise<string | undefined> {
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(event),
      // A followed redirect could become a GET, which would seem to succeed.
      redirect: "manual",
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    await response.body?.cancel();
    return response.ok ? undefined : `it answered ${response.status}`;
  } catch (error) {
    const { cause } = error as { cause?: { code?: string } };
    return cause?.code ?? messageOf(cause ?? error);
  }
}

function logFailure({ event, domain }: OwnerEvent, problem: string, outcome: string): void {
  console.error(
    `The webhook did not take the event "${event}" for ${domain}: ${problem}. ${outcome}. The change stands.`,
  );
}
