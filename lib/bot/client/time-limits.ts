import type { SetBackgroundTimeout } from "../../base/time.ts";

export interface Timeouts {
  maxRequestSeconds: number;
  maxIdleSeconds: number;
}

export interface TimeLimits {
  /** Aborts with a `TimeoutError`, or with the caller's own reason. */
  signal: AbortSignal;
  progress(): void;
  stop(): void;
}

/** Enforces one request's idle and total timeouts until `stop` is called. Its timer does not keep the process alive. */
export function startTimeLimits(
  { maxRequestSeconds, maxIdleSeconds }: Timeouts,
  callerSignal: AbortSignal | undefined,
  setBackgroundTimeout: SetBackgroundTimeout,
): TimeLimits {
  const controller = new AbortController();
  const startedAt = performance.now();
  let lastByteAt = startedAt;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function expire(why: string): void {
    controller.abort(new DOMException(why, "TimeoutError"));
  }

  function check(): void {
    const now = performance.now();
    const idleTimeLeft = lastByteAt + maxIdleSeconds * 1000 - now;
    const totalTimeLeft = startedAt + maxRequestSeconds * 1000 - now;
    if (totalTimeLeft <= 0) expire(`The request took over ${maxRequestSeconds} seconds.`);
    else if (idleTimeLeft <= 0) expire(`No byte was sent or read for ${maxIdleSeconds} seconds.`);
    else timer = setBackgroundTimeout(check, Math.min(idleTimeLeft, totalTimeLeft));
  }

  const onCallerAbort = (): void => controller.abort(callerSignal?.reason);
  if (callerSignal?.aborted) onCallerAbort();
  callerSignal?.addEventListener("abort", onCallerAbort);
  check();

  return {
    signal: controller.signal,
    progress() {
      lastByteAt = performance.now();
    },
    stop() {
      clearTimeout(timer);
      callerSignal?.removeEventListener("abort", onCallerAbort);
    },
  };
}
