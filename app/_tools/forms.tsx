// The data attributes here are read by form-script.ts.
import type { ReactNode } from "react";
import type { PageProps } from "../_site/pages.ts";
import { ANSWERED, type Form, formElementId } from "./form.ts";
import { ReportView } from "./report-view.tsx";

interface KeptFormProps {
  form: Form;
  /** By default, the page's own URL. */
  action?: string;
  children: ReactNode;
}

/** An ordinary form, whose unsent fields outlast a reload. */
export function KeptForm({ form: { id, posted }, action, children }: KeptFormProps): ReactNode {
  return (
    <form
      id={formElementId(id)}
      method="post"
      encType="multipart/form-data"
      action={action}
      data-kept={id}
      data-posted={posted?.join(" ")}
    >
      {children}
    </form>
  );
}

interface ToolFormProps extends PageProps {
  form: Form;
  buttons: { label: string; name?: string; value?: string }[];
  children: ReactNode;
}

/** A form that changes nothing, with its report above it. */
export function ToolForm({ context, form, buttons, children }: ToolFormProps): ReactNode {
  const { id, report, problem } = form;
  const { busy, failed, tooLarge } = context.words.forms;
  return (
    <div id={id} tabIndex={-1} className="tool">
      {problem && <Alert text={context.words.forms[problem]} />}
      {report && <ReportView context={context} form={form} report={report} />}
      <KeptForm form={form} action={`#${id}`}>
        {report && <input type="hidden" name={ANSWERED} value="1" />}
        {children}
        <div className="buttons">
          {[...buttons, ...(report?.button ? [report.button] : [])].map(({ label, name, value = name }) => (
            <button key={label} name={name} value={value}>
              {label}
            </button>
          ))}
        </div>
      </KeptForm>
      <template data-busy={busy} data-failed={failed} data-too-large={tooLarge}>
        <Alert text="" />
      </template>
    </div>
  );
}

function Alert({ text }: { text: string }): ReactNode {
  return (
    <div className="answer bad" role="alert">
      <p className="headline">{text}</p>
    </div>
  );
}

/** Drops from the tab what it keeps of the forms whose ids start with `prefix`, and with none of `except`. */
export function ForgetForms({ prefix, except }: { prefix: string; except?: string[] }): ReactNode {
  return <span hidden data-forget={prefix} data-except={except?.join(" ")} />;
}
