// How the build and the pages name one of the texts in an operator's translation.

export const MESSAGES_FILE = "messages.json";

export const messageName = (key: string): string => `${MESSAGES_FILE}: ${key}`;

/** Without `id`, it is the part of the file before its first section. */
export function sectionName(file: string, id?: string): string {
  return id === undefined ? `${file}: the opening` : `${file}: the section "${id}"`;
}
