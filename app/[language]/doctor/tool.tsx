import type { Words } from "#lib/locales/words";
import { parseOriginInput } from "#lib/protocol/http/host";
import { doctorReport } from "#lib/tools/doctor/report";
import type { Report } from "#lib/tools/report";
import { services } from "../../_site/services.ts";
import { TextField } from "../../_tools/fields.tsx";
import { answerForm, keptForm, problemReport } from "../../_tools/form.ts";
import { ToolForm } from "../../_tools/forms.tsx";
import { toolPage } from "../../_tools/page.tsx";
import type { Visit } from "../../_tools/visit.ts";

export async function doctorTool(visit: Visit): Promise<Response> {
  const { context } = visit;
  const { identity, words } = context;
  const filled = keptForm(visit, "doctor", { origin: identity.origin });
  const form = await answerForm(visit, filled, ({ origin }) => checkDirectory(origin, words));
  return toolPage(
    visit,
    { page: "doctor", form },
    <ToolForm context={context} form={form} buttons={[{ label: words.doctorForm.submit }]}>
      <TextField form={form} name="origin" {...words.doctorForm.origin} inputMode="url" />
    </ToolForm>,
  );
}

async function checkDirectory(input: string, words: Words): Promise<Report> {
  const origin = parseOriginInput(input);
  if (!origin) return problemReport(words.site.badOrigin);
  const diagnosis = await (await services()).tools.doctor(origin);
  // Hitting this site's own rate limit is not a fault of the directory.
  const isRateLimited = diagnosis.findings.some(
    ({ code, detail }) => code === "not-fetched" && detail === "busy",
  );
  return isRateLimited ? problemReport(words.site.busy) : doctorReport(diagnosis, words);
}
