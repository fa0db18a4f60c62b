import { FORM_FIELDS } from "#lib/tools/inspector/form-fields";
import { services } from "../../_site/services.ts";
import { HiddenFields, TextField } from "../../_tools/fields.tsx";
import { answerForm, type Form, keptForm, problemReport } from "../../_tools/form.ts";
import { ToolForm } from "../../_tools/forms.tsx";
import { toolPage } from "../../_tools/page.tsx";
import type { FormValues, Visit } from "../../_tools/visit.ts";
import { inputProblemText, inspectText } from "./inspection.ts";

export async function inspectTool(visit: Visit): Promise<Response> {
  const { context } = visit;
  const words = context.words.inspectorForm;
  const filled = keptForm(visit, "inspector", { request: "" });
  const example = visit.posted?.example ? await (await services()).tools.example() : undefined;
  // The example fills the field only if it is empty, so that no input is overwritten.
  if (example && !filled.values.request.trim()) filled.values.request = example;
  const form = await answerForm(visit, filled, async (values) => {
    const formValue = (name: string): string | undefined => (example ? undefined : values[name]);
    const result = await inspectText(example ?? values.request, formValue, context);
    return typeof result === "string"
      ? problemReport(inputProblemText(result, context.words))
      : result.report;
  });

  const fieldsNotAsked = FORM_FIELDS.filter(
    (field) => !form.report?.questions?.some(({ name }) => name === field),
  );
  const buttons = [{ label: words.submit }, { label: words.example, name: "example" }];
  return toolPage(
    visit,
    { page: "inspect", form },
    <>
      <ToolForm context={context} form={form} buttons={buttons}>
        <TextField form={form} name="request" {...words.request} rows={9} />
        <p>{words.optional}</p>
        {fieldsNotAsked.map((field) => (
          <TextField key={field} form={form} name={field} {...words.fields[field]} narrow />
        ))}
        {!form.report?.items && <HiddenFields values={perRequestValues(form)} />}
      </ToolForm>
      <p className="small">{words.privacy}</p>
    </>,
  );
}

/** The fields beside each of several requests, such as "path-2-…". After a refusal, no report shows them. */
function perRequestValues({ values }: Form): FormValues {
  const isPerRequest = (name: string): boolean => FORM_FIELDS.some((field) => name.startsWith(`${field}-`));
  return Object.fromEntries(Object.entries(values).filter(([name, value]) => value && isPerRequest(name)));
}
