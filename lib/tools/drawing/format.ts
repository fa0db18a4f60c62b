// Numbers and lists as the English reports print them.

const BYTE_UNITS = ["B", "kB", "MB", "GB", "TB", "PB"];

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

/** Such as "1 request" and "2 addresses". */
export function pluralize(count: number, noun: string): string {
  const plural = noun.endsWith("s") ? `${noun}es` : `${noun}s`;
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

export function formatBytes(bytes: number): string {
  const power = Math.min(BYTE_UNITS.length - 1, Math.floor(Math.log10(Math.max(1, bytes * 1.0005)) / 3));
  const size = bytes / 1000 ** power;
  return `${size.toFixed(power > 0 && size < 10 ? 1 : 0)} ${BYTE_UNITS[power]}`;
}

export function formatShare(part: number, whole: number): string {
  const percent = (100 * part) / Math.max(1, whole);
  if (percent > 0 && percent < 1) return "under 1%";
  return percent > 99 && percent < 100 ? "over 99%" : `${Math.round(percent)}%`;
}

export function joinWithAnd(items: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

export const formatMinute = (time: string): string => time.slice(0, 16).replace("T", " ");
