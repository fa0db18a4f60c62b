// The server's side of the tools. It only passes bytes to their thread and back, so that nothing which a visitor
// sends can make the key directory late.
import { Worker } from "node:worker_threads";
import { readAtMost } from "#lib/base/streams";
import { MAX_PASTE_BYTES } from "#lib/tools/capture/paste";
import { getWords } from "../_site/content.ts";
import { routeRequest, type Routing } from "../_site/routing.ts";
import { type Services, services } from "../_site/services.ts";
import { waitForTurn } from "../_site/turns.ts";
import { redirectOrNotFound } from "../_text-pages/serve.ts";
import { type Call, connect, fromPlainResponse } from "./calls.ts";
import { logFailure } from "./form.ts";
import { busyApiResponse, RETRY_HEADERS } from "./visit.ts";
import type { Job, ServerFunctions, ThreadData, ThreadFunctions } from "./worker.ts";

/** Far more than any tool takes. A form up to this size comes back filled in, even when it is refused. */
const MAX_FORM_BYTES = 2 * 1024 * 1024;
/** Past this many unanswered posts, a post is only sent back, with a request to try again. */
const MAX_POSTS_AT_WORK = 16;
/** Past this many requests, not even that. It bounds the memory that waiting posts hold. */
const MAX_REQUESTS_WAITING = 128;

const API_ROUTING: Routing = { action: "serve", language: "en", page: "api/inspect" };

interface ToolThread {
  call: Call<ThreadFunctions>;
  postsAtWork: number;
  requestsWaiting: number;
  worker: Worker;
}

// Each route has its own copy of this module.
const THREAD = Symbol.for("botseal.tool-thread");
const globalStore = globalThis as { [THREAD]?: ToolThread | undefined };

/** Makes a tool's route handler, for GET and POST. */
export function serveTool(tool: Job["tool"]): (request: Request) => Promise<Response> {
  const isApi = tool === "api/inspect";
  return async (request) => {
    const { bot } = await services();
    const routing = isApi ? API_ROUTING : routeRequest(request, bot.identity.site);
    if (routing.action !== "serve" || !routing.page.startsWith(tool)) return redirectOrNotFound(request);
    const { language } = routing;

    await waitForTurn();
    const { method, url, headers, signal } = request;
    const body =
      method === "POST" ? await readBody(request, isApi ? MAX_PASTE_BYTES : MAX_FORM_BYTES) : undefined;
    const rest = routing.page.slice(tool.length);
    const job = { tool, language, url, rest, headers: [...headers], body };
    const response = await runJob(bot, job, signal).catch(
      (error) => void (signal.aborted || logFailure(error)),
    );
    await waitForTurn();
    if (response) return response;

    const { busy, goBack } = getWords(language).forms;
    if (isApi) return busyApiResponse(busy);
    return new Response(`${busy}\n${goBack}`, { status: 503, headers: RETRY_HEADERS });
  };
}

async function readBody({ body }: Request, maxBytes: number): Promise<Job["body"]> {
  const read = await readAtMost(body?.values({ preventCancel: true }) ?? null, maxBytes);
  // A browser reads no answer until it has sent everything, so the rest is taken and thrown away.
  if (read.truncated) body!.pipeTo(new WritableStream()).catch(() => {});
  return read;
}

/** Returns undefined if too many requests are waiting. */
async function runJob(
  bot: Services["bot"],
  job: Omit<Job, "isBusy">,
  signal: AbortSignal,
): Promise<Response | undefined> {
  // In development, only a new thread runs the code as it is now.
  const isDevelopment = process.env.NODE_ENV === "development";
  const thread = isDevelopment ? startThread(bot) : (globalStore[THREAD] ??= startThread(bot));
  if (thread.requestsWaiting >= MAX_REQUESTS_WAITING) return undefined;
  const isBusy = thread.postsAtWork >= MAX_POSTS_AT_WORK;
  const posts = job.body && !isBusy ? 1 : 0;
  thread.postsAtWork += posts;
  thread.requestsWaiting++;
  try {
    return fromPlainResponse(await thread.call("answer", { ...job, isBusy }, signal));
  } finally {
    thread.postsAtWork -= posts;
    thread.requestsWaiting--;
    if (isDevelopment) void thread.worker.terminate();
  }
}

function startThread({ identity, userAgent, source, keys, directory }: Services["bot"]): ToolThread {
  const worker = new Worker(new URL("./worker.ts", import.meta.url), {
    workerData: { identity, userAgent, source } satisfies ThreadData,
  });
  const call = connect<ThreadFunctions>(worker, { keys, directory } satisfies ServerFunctions);
  worker.on("error", logFailure).on("exit", () => (globalStore[THREAD] = undefined));
  worker.unref();
  return { call, postsAtWork: 0, requestsWaiting: 0, worker };
}
