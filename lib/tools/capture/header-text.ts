import { type CapturedRequest, splitHeaderLine, splitRequestLine } from "./captured.ts";

// An indented line like "Accept: text" is a new header. A folded value, such as a URL, has no space after the colon.
const HEADER_START = /^:?[\w-]+: /;
// The summary that developer tools show above the headers.
const SUMMARY_ROW =
  /^[ \t]*(request url|request method|status code|remote address|referrer policy)(?::\s*|[ \t]*[\r\n]\s*)(.*)/gim;

/** Reads a raw request, bare header lines, an HTTP/2 header list, or a browser's panel of headers. */
export function readHeaderText(text: string): CapturedRequest {
  if (!/^\s*request url\b/i.test(text)) return readHeaderLines(text);
  const summary = new Map(
    [...text.matchAll(SUMMARY_ROW)].map(([, label, value]) => [label!.toLowerCase(), value!.trim()]),
  );
  return {
    ...readHeaderLines(text.replace(SUMMARY_ROW, "")),
    method: summary.get("request method"),
    url: summary.get("request url"),
  };
}

function readHeaderLines(text: string): CapturedRequest {
  const captured: CapturedRequest = { headers: [] };
  const { headers } = captured;
  // Text copied from mail or Markdown is indented as a whole, which is not folding.
  const baseIndent = /^[ \t]*(?=\S)/m.exec(text)?.[0].length ?? 0;
  // Browser developer tools put a header's name on one line and its value on the next.
  const valuesOnNextLine = /^[ \t]*:?(signature-input|authority|user-agent):?[ \t]*$/im.test(text);
  let awaitsValue = false;
  let finishedSignature: (typeof headers)[number] | undefined;
  let afterBlank = false;
  let seenBlank = false;

  for (const match of text.matchAll(/([^\r\n]*)(?:\r\n?|\n|$)/g)) {
    const line = match[1]!.trim();
    const last = headers.at(-1);
    if (line === "") {
      if (last && !seenBlank) {
        seenBlank = true;
        const rest = text.slice(match.index + match[0].length);
        if (isDeclaredBody(rest, headers)) return { ...captured, body: rest };
      }
      afterBlank = true;
      continue;
    }

    const indented = match[1]!.search(/\S/) > baseIndent;
    const header = splitHeaderLine(line);
    const requestLine = last || captured.method ? undefined : splitRequestLine(line);
    if (requestLine) Object.assign(captured, requestLine);
    else if (last && awaitsValue) last[1] = line;
    else if (last && indented && !HEADER_START.test(line)) last[1] += ` ${line}`;
    else if (header) headers.push(header);
    else if (valuesOnNextLine && /^:?[\w-]+$/.test(line)) headers.push([line, ""]);
    else if (last && afterBlank) return { ...captured, body: text.slice(match.index) };
    // Rejoin a line that a mail program wrapped. Text after a complete signature is the rest of the mail, so skip it.
    else if (last && last !== finishedSignature) last[1] += ` ${line}`;
    if (line.endsWith("=:")) finishedSignature = headers.at(-1);
    awaitsValue = valuesOnNextLine && headers.at(-1)?.[1] === "";
    afterBlank = false;
  }
  return captured;
}

/** Uses Content-Length to distinguish a body that looks like header lines from further headers. */
function isDeclaredBody(rest: string, headers: CapturedRequest["headers"]): boolean {
  const [name, value] = headers.findLast(([each]) => each.toLowerCase() === "content-length") ?? [];
  if (!name || rest === "" || Math.abs(rest.length - Number(value)) > 2) return false;
  return !/^signature(-input|-agent)?:/im.test(rest);
}
