/** Parses a list with one entry on each line and `#` comments. Each entry comes with its line number. */
export function parseListLines(text: string): { entry: string; line: number }[] {
  return text
    .split(/\r\n?|\n/)
    .map((content, index) => ({ entry: content.split("#")[0]!.trim(), line: index + 1 }))
    .filter(({ entry }) => entry !== "");
}

export function toHex(bytes: Iterable<number>): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** `character` stands for one byte. */
export function percentEscape(character: string): string {
  return `%${toHex([character.charCodeAt(0)]).toUpperCase()}`;
}

export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}
