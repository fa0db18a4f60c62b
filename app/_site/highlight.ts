import {
  createCssVariablesTheme,
  createHighlighterCore,
  type LanguageRegistration,
  type ThemedToken,
} from "shiki/core";
import { createOnigurumaEngine } from "shiki/engine/oniguruma";
import { memoizeAsync } from "./memoize-async.ts";

const placeholder = { match: "<[a-z]+>", name: "constant.numeric" };

// Shiki's own grammar for HTTP wants a request line, and loads four more languages.
const httpFieldsGrammar: LanguageRegistration = {
  name: "http",
  scopeName: "source.fields",
  repository: {},
  patterns: [
    { match: '^([\\w-]+|"[^"]+"\\S*)(?=:)', name: "keyword" },
    placeholder,
    { begin: '"', end: '"', name: "string", patterns: [placeholder] },
  ],
};

const getHighlighter = memoizeAsync(() =>
  createHighlighterCore({
    engine: createOnigurumaEngine(import("shiki/wasm")),
    themes: [createCssVariablesTheme({ name: "classes" })],
    langs: [
      httpFieldsGrammar,
      import("shiki/langs/javascript.mjs"),
      import("shiki/langs/python.mjs"),
      import("shiki/langs/shellscript.mjs"),
      import("shiki/langs/nginx.mjs"),
      import("shiki/langs/apache.mjs"),
    ],
  }),
);

// Only the site's own snippets are highlighted, never a visitor's input, so this cache stays small.
const htmlCache = new Map<string, string>();

/** Returns HTML, because a React element for each token would be most of the work of rendering a page. */
export async function highlight(text: string, lang: string): Promise<string> {
  let html = htmlCache.get(lang + text);
  if (html === undefined) {
    const highlighter = await getHighlighter();
    const grammar = highlighter.getLoadedLanguages().includes(lang) ? lang : "text";
    const lines = highlighter.codeToTokensBase(text, { lang: grammar, theme: "classes" });
    html = lines.map((tokens) => tokens.map(tokenHtml).join("")).join("\n");
    htmlCache.set(lang + text, html);
  }
  return html;
}

/**
 * Uses a class name, because inline styles would need a weaker Content-Security-Policy. Operators and the names of
 * functions get no colour, since their markup would be a fifth of the page.
 */
function tokenHtml({ content, color = "" }: ThemedToken): string {
  const text = content.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
  const [, kind] = /token-(keyword|string|constant|comment)/.exec(color) ?? [];
  const isOperator = kind === "keyword" && !/\w/.test(content);
  return kind && !isOperator ? `<span class="${kind}">${text}</span>` : text;
}
