import type { ReactNode } from "react";
import { NEW_FILE_FIELD } from "#lib/tools/blocking/change-report";
import { answerRobotsForm, ROBOTS_FIELDS } from "#lib/tools/robots/form";
import { CATEGORIES } from "#lib/verify/crawlers/categories";
import { Section } from "../../_components/section.tsx";
import type { PageProps } from "../../_site/pages.ts";
import { services } from "../../_site/services.ts";
import { Choice, TextField } from "../../_tools/fields.tsx";
import { answerForm, type Form, keptForm } from "../../_tools/form.ts";
import { ToolForm } from "../../_tools/forms.tsx";
import { toolPage } from "../../_tools/page.tsx";
import type { Visit } from "../../_tools/visit.ts";

const EMPTY_FIELDS = Object.fromEntries(ROBOTS_FIELDS.map((name) => [name, ""])) as Record<
  (typeof ROBOTS_FIELDS)[number],
  string
>;

export async function robotsTool(visit: Visit): Promise<Response> {
  const { context } = visit;
  const { token } = context.identity;
  const initial = { ...EMPTY_FIELDS, token, paths: "/", choice: "keep", forKinds: "refuse", seconds: "10" };
  const filled = keptForm(visit, "tester", initial);
  // The new file goes into the form, so that the form always shows the file that the answer started from.
  const newFile = visit.posted?.[NEW_FILE_FIELD];
  if (newFile !== undefined)
    Object.assign(filled.values, { robots: newFile, site: "", none: newFile.trim() === "" ? "on" : "" });
  const { robotsOf } = (await services()).tools;
  const form = await answerForm(visit, filled, (values) =>
    answerRobotsForm(values, { ...context, robotsOf }),
  );
  return toolPage(visit, { page: "robots", form }, <RobotsForm context={context} form={form} />);
}

function RobotsForm({ context, form }: PageProps & { form: Form }): ReactNode {
  const { robotsForm: words, kinds } = context.words;
  return (
    <ToolForm context={context} form={form} buttons={[{ label: words.send }]}>
      <Choice form={form} type="checkbox" name="none" label={words.none} />
      <div className="existing-file">
        <TextField form={form} name="robots" {...words.file} rows={8} />
        <TextField form={form} name="site" {...words.site} inputMode="url" />
      </div>
      <div className="kinds">
        <Choice form={form} type="checkbox" name="many" {...kinds.many}>
          <fieldset>
            <legend>{kinds.legend}</legend>
            {CATEGORIES.map((category) => (
              <Choice
                form={form}
                key={category}
                type="checkbox"
                name="kinds"
                value={category}
                {...kinds.categories[category]}
              />
            ))}
          </fieldset>
          <TextField form={form} name="names" {...kinds.more} rows={2} />
          <TextField form={form} name="except" {...kinds.except} rows={2} />
        </Choice>
      </div>
      <TextField form={form} name="token" {...words.token} narrow />
      <TextField form={form} name="paths" {...words.paths} rows={2} narrow />
      <Section id="rule-builder" title={words.builderTitle}>
        <p id="builder">{words.changeText}</p>
        <fieldset className="for-one">
          <legend>{words.access}</legend>
          <Choice form={form} type="radio" name="choice" value="keep" {...words.keep} />
          <Choice form={form} type="radio" name="choice" value="block-all" {...words.blockAll} />
          <Choice form={form} type="radio" name="choice" value="allow" {...words.allow} />
          <Choice form={form} type="radio" name="choice" value="undo" {...words.undo} />
        </fieldset>
        <fieldset className="for-kinds">
          <legend>{words.access}</legend>
          <Choice form={form} type="radio" name="forKinds" value="refuse" {...words.forKinds.blockAll} />
          <Choice form={form} type="radio" name="forKinds" value="limit" {...words.forKinds.keep} />
          <Choice form={form} type="radio" name="forKinds" value="admit" {...words.forKinds.allow} />
          <Choice form={form} type="radio" name="forKinds" value="take-back" {...words.forKinds.undo} />
        </fieldset>
        <fieldset className="also">
          <legend>{words.also}</legend>
          <Choice form={form} type="checkbox" name="also" value="block-paths" label={words.blockPaths}>
            <TextField form={form} name="blocked" {...words.blocked} rows={3} />
          </Choice>
          <Choice form={form} type="checkbox" name="also" value="slow-down" label={words.slowDown}>
            <TextField form={form} name="seconds" {...words.seconds} inputMode="numeric" />
          </Choice>
        </fieldset>
      </Section>
    </ToolForm>
  );
}
