import { createRequestBuilder } from "../fields.ts";
import type { LineParser } from "../request.ts";
import { findForwardedFor, HOST_NAME, looksLikeUserAgent } from "../text.ts";

const HTTP_LOG =
  /^(?:haproxy\[\d+\]: )?([\w.:]+):\d+ \[([^\]]+)\] [^ ]+ [^ ]+ [\d/+-]+ (-1|\d+) \+?(\d+) [^ ]+ [^ ]+ [^ ]{4} [\d/+]+ [\d/]+ (?:\{([^}]*)\} )?(?:\{[^}]*\} )?"([^"]*)/;

const build = createRequestBuilder(["address", "time", "status", "bytes", "request", "host", "xff"]);

/** Reads `option httplog`. It logs captured headers without their names, so each is recognised by its value. */
export const readHaproxy: LineParser = (line) => {
  const match = HTTP_LOG.exec(line);
  if (!match) return undefined;
  const [, address, time, status, bytes, captured, request] = match;
  const values = captured?.split("|").map(decode) ?? [];
  let userAgent = values.includes("") ? "" : undefined;
  for (const value of values)
    if (value.length > (userAgent?.length ?? 0) && looksLikeUserAgent(value)) userAgent = value;
  const others = values.filter((value) => value !== userAgent);
  const host = others.find((value) => HOST_NAME.test(value));
  const xff = findForwardedFor(others.join("|"));
  const logged = build([address, time, status, bytes, decode(request!), host, xff]);
  logged.userAgent = userAgent;
  return logged;
};

function decode(text: string): string {
  if (!text.includes("#")) return text;
  return text.replace(/#([\dA-F]{2})/g, (_, hex: string) =>
    /^[2-7]/.test(hex) ? String.fromCharCode(parseInt(hex, 16)) : `%${hex}`,
  );
}
