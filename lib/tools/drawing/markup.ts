export class Markup {
  readonly text: string;
  constructor(text: string) {
    this.text = text;
  }
}

type TemplateValue = string | number | false | undefined | Markup | readonly TemplateValue[];

function render(value: TemplateValue): string {
  if (value instanceof Markup) return value.text;
  if (Array.isArray(value)) return value.map(render).join("");
  return value === false || value === undefined
    ? ""
    : String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** A template tag that escapes every value, except those that are already `Markup`. */
export function markup(strings: TemplateStringsArray, ...values: TemplateValue[]): Markup {
  return new Markup(strings.map((text, index) => text + render(values[index])).join(""));
}
