// The tools' thread. It parses what visitors send, works out the answers and renders the pages. It holds no key:
// it asks the server's thread what is published.
import "./thread-setup.ts";
import { parentPort, workerData } from "node:worker_threads";
import type { SiteBot } from "#lib/adapters/node/bot/site-bot";
import { createDirectoryHandler } from "#lib/bot/directory/handler";
import { doctorTool } from "../[language]/doctor/tool.tsx";
import { inspectApi } from "../[language]/inspect/api.ts";
import { inspectTool } from "../[language]/inspect/tool.tsx";
import { mySiteTool } from "../[language]/my-site/tool.tsx";
import { robotsTool } from "../[language]/robots/tool.tsx";
import { contextFor } from "../_site/pages.ts";
import { startServicesWith } from "../_site/services.ts";
import { connect, type PlainResponse, toPlainResponse } from "./calls.ts";
import { refusalPage } from "./page.tsx";
import { isCrossSite, readFormValues, type Tool, type Visit } from "./visit.ts";

const TOOLS = {
  inspect: inspectTool,
  doctor: doctorTool,
  robots: robotsTool,
  "my-site": mySiteTool,
} satisfies Record<string, Tool>;

export interface Job {
  tool: keyof typeof TOOLS | "api/inspect";
  language: string;
  url: string;
  rest: string;
  headers: [string, string][];
  body: { bytes: Uint8Array<ArrayBuffer>; truncated: boolean } | undefined;
  isBusy: boolean;
}

export type ThreadData = Omit<SiteBot, "keys" | "directory" | "directoryHandler">;

export type ThreadFunctions = { answer(job: Job, signal: AbortSignal): Promise<PlainResponse> };
export type ServerFunctions = Pick<SiteBot, "keys" | "directory">;

const callServer = connect<ServerFunctions>(parentPort!, {
  answer: async (job, signal) => toPlainResponse(await answer(job, signal)),
} satisfies ThreadFunctions);

const directory: SiteBot["directory"] = () => callServer("directory", undefined);
startServicesWith({
  ...(workerData as ThreadData),
  keys: () => callServer("keys", undefined),
  directory,
  directoryHandler: createDirectoryHandler(directory),
});

async function answer({ tool, language, body, ...job }: Job, signal: AbortSignal): Promise<Response> {
  const [context, url, headers] = [await contextFor(language), new URL(job.url), new Headers(job.headers)];
  const visit: Visit = { ...job, context, url, headers, signal, posted: undefined };
  if (tool === "api/inspect") return inspectApi(visit, body!);
  if (!body) return TOOLS[tool](visit);

  const { forms } = context.words;
  if (isCrossSite(headers, context.identity.origin)) return refusalPage(visit, tool, 403, [forms.crossSite]);
  if (body.truncated) return refusalPage(visit, tool, 413, [forms.tooLarge, forms.goBack]);
  const form = await new Response(body.bytes, { headers }).formData().catch(() => undefined);
  if (!form) return refusalPage(visit, tool, 400, [forms.unreadable, forms.goBack]);
  return TOOLS[tool]({ ...visit, posted: readFormValues(form) });
}
