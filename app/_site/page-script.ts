/** Runs in the browser, on every page. It is sent as its own source text, so it may use nothing outside itself. */
function enhancePage(): void {
  const CONFIRMATION_MS = 2000;

  async function copy(button: HTMLElement): Promise<void> {
    const code = button.closest(".code")!.querySelector("code")!;
    const text = code.textContent;
    // A block ends with a newline, so that it does not join the next line. A single line is a value.
    const needsNewline = !("exact" in button.dataset) && text.includes("\n") && !text.endsWith("\n");
    const { copy: idle = "", copied = "", selected = "" } = button.dataset;
    const label = button.firstElementChild!;
    try {
      await navigator.clipboard.writeText(needsNewline ? `${text}\n` : text);
      label.textContent = copied;
    } catch {
      getSelection()!.selectAllChildren(code);
      label.textContent = selected;
    }
    setTimeout(() => (label.textContent = idle), CONFIRMATION_MS);
  }

  /** The section that the reader chose, while its heading is in view, and otherwise the one scrolled to. */
  function currentSection(): string {
    const top = (element: Element): number => element.getBoundingClientRect().top;
    const target = document.querySelector(":target");
    if (target && top(target) >= 0 && top(target) < innerHeight) return location.hash;
    const passed = [...document.querySelectorAll("h2[id]")].filter((h2) => top(h2) < innerHeight / 3);
    return scrollY > 0 && passed.length > 0 ? `#${passed.at(-1)!.id}` : "";
  }

  function keepSection({ target }: Event): void {
    const link = (target as Element).closest?.<HTMLAnchorElement>(".languages a");
    if (link) link.hash = currentSection();
    const button = (target as Element).closest?.<HTMLButtonElement>(".languages [formaction]");
    if (button) button.formAction = button.formAction.replace(/#.*/, "") + currentSection();
  }

  /** A static host cannot choose a language, so it serves the default one at the paths that name none. */
  function followBrowserLanguage(): void {
    const isOwnPath = location.pathname.split("/").includes(document.documentElement.lang);
    if (isOwnPath || !document.querySelector("link[rel=canonical]")) return;
    const links = [...document.querySelectorAll<HTMLAnchorElement>(".languages a")];
    const written = (tag: string): string => {
      const { language, script } = new Intl.Locale(tag).maximize();
      return `${language}-${script}`;
    };
    const [best] = navigator.languages.flatMap((tag) => [
      ...links.filter(({ lang }) => lang === tag),
      ...links.filter(({ lang }) => written(lang) === written(tag)),
    ]);
    if (best && best.lang !== document.documentElement.lang)
      location.replace(best.pathname + location.search + location.hash);
  }

  addEventListener("click", ({ target }) => {
    const button = (target as Element).closest<HTMLElement>("button[data-copy]");
    if (button) void copy(button);
  });
  // A link opened in another tab gets no click.
  for (const type of ["click", "pointerdown"]) addEventListener(type, keepSection);
  addEventListener("DOMContentLoaded", followBrowserLanguage);
}

export const PAGE_SCRIPT = `(${enhancePage})()`;
