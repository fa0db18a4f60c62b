const FILES = import.meta.glob("../../content/snippets/*", { eager: true, query: "?raw", import: "default" });

/**
 * A file from content/snippets, with its values filled in. `"{{name}}"` becomes a JSON value, which is also a
 * Python value. A bare `{{name}}` becomes the text itself, which must need no escaping in that file.
 */
export function snippet(file: string, values: Record<string, unknown> = {}): string {
  const template = FILES[`../../content/snippets/${file}`] as string;
  return template
    .trimEnd()
    .replace(/"\{\{(\w+)\}\}"|\{\{(\w+)\}\}/g, (_, quoted: string | undefined, bare: string) =>
      quoted ? literal(values[quoted]) : String(values[bare]),
    );
}

function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  return typeof value === "string" && /^"[^'\\]*$/.test(value) ? `'${value}'` : JSON.stringify(value);
}
