import { Markup } from "./markup.ts";

/** `colours` gives a colour to each class that the page's charts use. */
export function pageStyle(colours: Readonly<Record<string, string>>): Markup {
  const classes = Object.entries(colours).map(([name, colour]) => `.${name} { --colour: ${colour}; }`);
  return new Markup(`
:root { color-scheme: light dark; --line: #8884; --tint: #8881; }
body { max-width: 66rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin-bottom: .25rem; line-height: 1.2; }
h2 { margin: 2.5rem 0 .5rem; font-size: 1.3rem; }
h3 { margin: 0; font-size: 1.05rem; }
p { margin: .4rem 0; }
code, pre { font-size: .8rem; }
pre { margin: .25rem 0 .5rem; padding: .5rem .75rem; border-radius: .3rem; background: #8882; white-space: pre-wrap; user-select: all; }
span { white-space: nowrap; }
summary { cursor: pointer; }
.lead { font-size: 1.15rem; }
.quiet { opacity: .8; font-size: .875rem; }
.caveat { padding: .75rem 1rem; border-left: 6px solid #d9480f; background: var(--tint); font-weight: 600; }
.findings { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 28rem), 1fr)); gap: .75rem; }
.findings section { padding: .75rem 1rem; border: 1px solid var(--line); border-radius: .4rem; }
table { width: 100%; border-collapse: collapse; font-size: .925rem; }
th, td { padding: .4rem .6rem; border-bottom: 1px solid var(--line); text-align: left; vertical-align: top; }
thead th, td.count, td.word { white-space: nowrap; }
tbody th { min-width: 11rem; font-weight: 600; }
tbody th details > :not(summary) { font-weight: 400; }
th:has(details) { width: 40%; }
.count { text-align: right; font-variant-numeric: tabular-nums; }
details ul, section ul { margin: .25rem 0; padding-left: 1.1rem; }
.bar { display: block; width: 100%; min-width: 5rem; height: .5rem; margin-top: .2rem; }
.columns { display: block; width: 100%; height: 11rem; border-bottom: 1px solid var(--line); }
.axis { display: flex; justify-content: space-between; }
.key::before { content: ""; display: inline-block; width: .7rem; height: .7rem; margin: 0 .3rem 0 .6rem; background: var(--colour); }
dt { margin-top: .6rem; font-weight: 600; }
dd { margin: 0; }
${classes.join(" ")}
rect { fill: var(--colour); }
@media (max-width: 50rem) {
  body { margin-top: 1rem; }
  h1 { font-size: 1.6rem; }
  thead { position: absolute; width: 1px; height: 1px; overflow: hidden; clip-path: inset(50%); }
  tbody tr { display: flex; flex-wrap: wrap; gap: .1rem 1rem; padding: .5rem 0; border-bottom: 1px solid var(--line); }
  th, td { padding: 0; border: 0; }
  tbody th, th:has(details), td:has(code) { width: 100%; }
  td.count, td.word { text-align: left; white-space: normal; }
  td::before { content: attr(data-heading) " "; opacity: .8; font-size: .8rem; }
  td .bar { display: none; }
}
`);
}
