/**
 * Runs in the browser, at the end of a tool's page. It is sent as its own source text, so it may use nothing outside
 * itself. The tools work without it. It copies each form's fields, and each answer as the server rendered it, to the
 * tab's sessionStorage, and puts them back when the page is loaded again.
 */
function keepForms(): void {
  type Field = HTMLInputElement | HTMLTextAreaElement;
  /** Keyed by each field's id. */
  type Values = Record<string, string | boolean>;

  const PREFIX = "botseal:";
  const ANSWER = " answer ";
  const valuesKey = (form: HTMLFormElement): string => `${PREFIX}${form.dataset.kept} values`;
  const answerKey = (tool: Element, language = document.documentElement.lang): string =>
    PREFIX + tool.id + ANSWER + language;

  /** Storage may be full or turned off. */
  function succeeds(useStorage: () => void): boolean {
    try {
      useStorage();
      return true;
    } catch {
      return false;
    }
  }

  function drop(isDropped: (key: string) => boolean): boolean {
    return succeeds(() => {
      for (const key of Object.keys(sessionStorage))
        if (key.startsWith(PREFIX) && isDropped(key)) sessionStorage.removeItem(key);
    });
  }

  /** If it fails, nothing older stays in the text's place. */
  function store(key: string, text: string): boolean {
    return drop((other) => other === key) && succeeds(() => sessionStorage.setItem(key, text));
  }

  function fieldsOf(form: HTMLFormElement): Field[] {
    const selector = "textarea, input:not([type=hidden], [type=submit], [type=password])";
    return [...form.elements].filter((element): element is Field => element.matches(selector));
  }

  function valueOf(field: Field): string | boolean {
    return field.matches("[type=checkbox], [type=radio]") ? (field as HTMLInputElement).checked : field.value;
  }

  function read(fields: Field[]): Values {
    return Object.fromEntries(fields.map((field) => [field.id, valueOf(field)]));
  }

  function write(fields: Field[], values: Values): void {
    for (const field of fields) {
      const value = values[field.id];
      if (typeof value === "string") field.value = value;
      if (typeof value === "boolean") (field as HTMLInputElement).checked = value;
    }
  }

  /** An answer can be asked for again, so the answers make room for typed text. */
  function saveValues(form: HTMLFormElement): boolean {
    const save = (): boolean => store(valuesKey(form), JSON.stringify(read(fieldsOf(form))));
    return save() || (drop((key) => key.includes(ANSWER)) && save());
  }

  /** A bare CR would come back as LF. */
  function saveAnswer(tool: Element): void {
    store(answerKey(tool), tool.innerHTML.replaceAll("\r", "&#13;"));
  }

  function dropAnswers(tool: Element): void {
    drop((key) => key.startsWith(answerKey(tool, "")));
  }

  /** Returns the form that is now in the tool. The browser's own copy of its fields could be older than the answer. */
  function toolForm(tool: Element): HTMLFormElement {
    return Object.assign(tool.querySelector<HTMLFormElement>("form[data-kept]")!, { autocomplete: "off" });
  }

  function restore(served: HTMLFormElement): boolean {
    const tool = served.closest(".tool");
    // What a POST brought is newer than the copy, but only the first time that its page is shown.
    const posted = history.state ? undefined : served.dataset.posted?.split(" ");
    const values = JSON.parse(sessionStorage.getItem(valuesKey(served)) ?? "{}") as Values;
    const answer = tool && !posted && sessionStorage.getItem(answerKey(tool));
    if (answer) {
      tool.innerHTML = answer;
      tool.querySelector("[role=alert]")?.remove();
    }
    const form = tool ? toolForm(tool) : served;
    write(
      fieldsOf(form).filter(({ name }) => !posted?.includes(name)),
      values,
    );
    if (!posted) return true;
    // A language switch brings the same answer, and Back still needs the other language's. A next step brings none.
    if (tool?.querySelector(".answer")) saveAnswer(tool);
    else if (tool) dropAnswers(tool);
    return saveValues(form);
  }

  function forget({ dataset: { forget: prefix, except = "" } }: HTMLElement): void {
    const isUnder = (key: string, start: string | undefined): boolean =>
      Boolean(start) && key.startsWith(PREFIX + start);
    drop((key) => isUnder(key, prefix) && !except.split(" ").some((start) => isUnder(key, start)));
  }

  /** Posts the form as the browser would, and takes the tool from the page that comes back. */
  async function answerInPlace(tool: HTMLElement, submitter: HTMLElement | null): Promise<void> {
    const form = toolForm(tool);
    const sent = read(fieldsOf(form));
    let [status, html] = [0, ""];
    tool.ariaBusy = "true";
    try {
      const response = await fetch(location.href, { method: "POST", body: new FormData(form, submitter) });
      [status, html] = [response.status, await response.text()];
    } catch {
      // The alert below says so.
    }
    tool.ariaBusy = null;

    const answered = new DOMParser().parseFromString(html, "text/html").getElementById(tool.id);
    if (answered) {
      const typedMeanwhile = read(fieldsOf(form).filter((field) => valueOf(field) !== sent[field.id]));
      tool.replaceChildren(...answered.childNodes);
      write(fieldsOf(toolForm(tool)), typedMeanwhile);
      dropAnswers(tool);
      saveAnswer(tool);
      saveValues(toolForm(tool));
    } else if (status === 200) {
      // The page no longer offers this tool, and says why.
      return location.reload();
    } else {
      const { content, dataset } = tool.querySelector("template")!;
      tool.querySelector("[role=alert]")?.remove();
      tool.prepend(content.cloneNode(true));
      const text = { 413: dataset.tooLarge, 429: dataset.busy, 503: dataset.busy }[status] ?? dataset.failed;
      tool.querySelector(".headline")!.textContent = text!;
    }
    tool.focus({ preventScroll: true });
    tool.scrollIntoView();
  }

  addEventListener("input", ({ target }) => {
    const { form } = target as Field;
    if (form?.dataset.kept) saveValues(form);
  });

  addEventListener("submit", (event) => {
    const form = event.target as HTMLFormElement;
    if (!form.dataset.kept) return;
    const tool = form.closest<HTMLElement>(".tool");
    // An ordinary form is now the server's, which saves it or sends it back.
    if (!tool) return void drop((key) => key === valuesKey(form));
    saveValues(form);
    if (event.submitter?.hasAttribute("formaction")) return;
    event.preventDefault();
    if (!tool.ariaBusy) void answerInPlace(tool, event.submitter);
  });

  document.querySelectorAll<HTMLElement>("[data-forget]").forEach(forget);
  const forms = [...document.querySelectorAll<HTMLFormElement>("form[data-kept]")];
  // This also makes a reload a GET, so the browser does not ask whether to post again.
  succeeds(() => forms.map(restore).every(Boolean) && history.replaceState("kept", ""));
}

export const FORM_SCRIPT = `(${keepForms})()`;
