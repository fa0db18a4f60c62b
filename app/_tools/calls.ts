// Calls between the server's thread and the tools' thread. Arguments and results are copied.
import type { MessagePort, Worker } from "node:worker_threads";

type Functions = Record<string, (argument: never, signal: AbortSignal) => Promise<unknown>>;

type Message = { id: number } & (
  | { kind: "call"; name: string; argument: unknown }
  | { kind: "abort" }
  | { kind: "resolve" | "reject"; value: unknown }
);

export type Call<Remote extends Functions> = <Name extends keyof Remote & string>(
  name: Name,
  argument: Parameters<Remote[Name]>[0],
  signal?: AbortSignal,
) => ReturnType<Remote[Name]>;

/** Offers `own` to the other thread, and returns the way to call what that thread offers. */
export function connect<Remote extends Functions>(port: Worker | MessagePort, own: Functions): Call<Remote> {
  const waiting = new Map<number, Record<"resolve" | "reject", (value: unknown) => void>>();
  const running = new Map<number, AbortController>();
  const send = (message: Message): void => port.postMessage(message);
  let lastId = 0;

  async function run(id: number, name: string, argument: unknown): Promise<void> {
    running.set(id, new AbortController());
    try {
      send({ id, kind: "resolve", value: await own[name]!(argument as never, running.get(id)!.signal) });
    } catch (error) {
      send({ id, kind: "reject", value: error });
    }
    running.delete(id);
  }

  port.on("message", (message: Message) => {
    if (message.kind === "call") void run(message.id, message.name, message.argument);
    else if (message.kind === "abort") running.get(message.id)?.abort();
    else waiting.get(message.id)?.[message.kind](message.value);
  });
  port.on("exit", () => waiting.forEach(({ reject }) => reject(new Error("The thread has ended."))));

  return ((name, argument, signal) => {
    const id = ++lastId;
    signal?.addEventListener("abort", () => send({ id, kind: "abort" }));
    return new Promise((resolve, reject) => {
      waiting.set(id, { resolve, reject });
      send({ id, kind: "call", name, argument });
    }).finally(() => waiting.delete(id));
  }) as Call<Remote>;
}

export interface PlainResponse {
  status: number;
  headers: [string, string][];
  body: ArrayBuffer | null;
}

export async function toPlainResponse(response: Response): Promise<PlainResponse> {
  const { status, headers, body } = response;
  return { status, headers: [...headers], body: body && (await response.arrayBuffer()) };
}

export function fromPlainResponse({ body, ...init }: PlainResponse): Response {
  return new Response(body, init);
}
