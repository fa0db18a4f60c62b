/** A request as read from pasted text or a log line. Any part may be missing. */
export interface CapturedRequest {
  method?: string | undefined;
  /** The full URL, or the raw request target. */
  url?: string | undefined;
  scheme?: string | undefined;
  headers: [name: string, value: string][];
  body?: string | undefined;
  /** When it arrived, in Unix seconds. */
  time?: number | undefined;
  /** The time was written with no zone, and was taken as UTC. */
  timeLacksZone?: boolean | undefined;
  address?: string | undefined;
  /** The response's status code. */
  status?: number | undefined;
  /** It comes from a log. */
  isLogged?: boolean | undefined;
  /** It comes from a log format that does not record signatures, so the request may have been signed. */
  omitsSignature?: boolean | undefined;
}

export function splitRequestLine(line: string): Pick<CapturedRequest, "method" | "url"> | undefined {
  const [, method, url] =
    /^([a-z-]+) +((?:\/|\*|https?:\/\/)\S*)(?: +HTTP\/[\d.]+)?$/i.exec(line.trim()) ?? [];
  return method ? { method: method.toUpperCase(), url } : undefined;
}

export function splitHeaderLine(line: string): [string, string] | undefined {
  const [, name, value = ""] = /^(:?[\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)$/s.exec(line) ?? [];
  return name ? [name, value.trim()] : undefined;
}
