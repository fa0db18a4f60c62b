const WORD_PART = /\$'((?:[^'\\]|\\.)*)'|'([^']*)'|"((?:[^"\\]|\\.)*)"|(\s+)|(\\?.)/gs;
const C_ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
/** The end of a line that goes on, with the prompt that a terminal shows on the next. PowerShell uses a backtick. */
const CONTINUATION = /[\\`][ \t]*[\r\n]\s*(?:>>? )?/y;
/** A line that a mail program wrapped goes on with an option or a value. Any other is the command's output. */
const WRAPPED = /[-'"\\]|\$'|https?:/y;

export const LOST_CHARACTER = "\uFFFD";

/** Splits the first command in the text as a POSIX shell or cmd.exe would. Nothing is run or expanded. */
export function shellWords(text: string): string[] {
  const command = /\^"|\^\r?\n/.test(text) ? withoutCarets(text) : text;
  const matchAt = (pattern: RegExp, index: number): string | undefined => {
    pattern.lastIndex = index;
    return pattern.exec(command)?.[0];
  };
  const words: string[] = [];
  let isInWord = false;
  let resumeAt = 0;
  for (const { 0: part, 1: escaped, 2: single, 3: double, 4: space, 5: character, index } of command.matchAll(
    WORD_PART,
  )) {
    if (index < resumeAt) continue;
    const continuation = matchAt(CONTINUATION, index);
    if (continuation) resumeAt = index + continuation.length;
    else if (space && /[\r\n]/.test(space) && !matchAt(WRAPPED, index + part.length)) break;
    // After an unclosed quote, the rest cannot be split as the shell would.
    else if (character && (/^['"|;]/.test(character) || (!isInWord && /^[&#]/.test(character)))) break;
    if (continuation || space) {
      isInWord = false;
      continue;
    }
    if (!isInWord) words.push("");
    isInWord = true;
    words[words.length - 1] +=
      single ?? character?.at(-1) ?? double?.replace(/\\(["\\$`])/g, "$1") ?? unescapeC(escaped!);
  }
  return words;
}

/** For cmd.exe, a caret escapes the next character. At the end of a line it escapes the first of the next line. */
function withoutCarets(command: string): string {
  return command.replace(
    /\^(?:[ \t]*\r?\n(?:More\? )?(\r?\n)?|(.))/g,
    (_, newline?: string, character?: string) => {
      // Chromium writes an escaped space in place of each character that is not ASCII.
      if (character === " ") return LOST_CHARACTER;
      return newline ? "\n" : (character ?? " ");
    },
  );
}

function unescapeC(text: string): string {
  return text.replace(
    /\\(?:x([\da-f]{2})|u([\da-f]{4})|(.))/gis,
    (_, byte?: string, unit?: string, other = "") =>
      other ? (C_ESCAPES[other] ?? other) : String.fromCharCode(parseInt(byte ?? unit!, 16)),
  );
}
