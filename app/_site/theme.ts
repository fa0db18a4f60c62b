import type { SiteSettings } from "#lib/bot/file/types";
import { accentShades } from "#lib/site/services/colour";

/** The CSS for the operator's colour. */
export function themeStyle({ color }: SiteSettings): string {
  if (!color) return "";
  const { light, dark } = accentShades(color);
  return `html:root { --accent: ${light}; }\n@media (prefers-color-scheme: dark) { html:root { --accent: ${dark}; } }\n`;
}
