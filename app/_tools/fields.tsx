import type { ReactNode } from "react";
import { type Form, formElementId } from "./form.ts";

interface FieldProps {
  form: Form;
  name: string;
  label: string;
  hint?: string;
}

interface TextFieldProps extends FieldProps {
  /** Makes it a text area. */
  rows?: number;
  narrow?: boolean;
  inputMode?: "numeric" | "decimal" | "url";
}

/** It may stand outside its form. */
export function TextField({ form, name, label, hint, rows, narrow, inputMode }: TextFieldProps): ReactNode {
  const id = `${form.id}-${name}`;
  const commonProps = {
    id,
    name,
    form: formElementId(form.id),
    defaultValue: form.values[name],
    "aria-describedby": hint && `${id}-hint`,
    autoCapitalize: "off",
    spellCheck: false,
  };
  return (
    <div className={narrow ? "field narrow" : "field"}>
      <label htmlFor={id}>{label}</label>
      {rows ? <textarea {...commonProps} rows={rows} /> : <input {...commonProps} inputMode={inputMode} />}
      <Hint id={id} text={hint} />
    </div>
  );
}

interface ChoiceProps extends FieldProps {
  type: "checkbox" | "radio";
  value?: string;
  /** Fields that apply only to this choice, and show only while it is on. */
  children?: ReactNode;
}

export function Choice({ form, type, name, value = "on", label, hint, children }: ChoiceProps): ReactNode {
  const id = `${form.id}-${name}-${value}`;
  return (
    <div className="choice">
      <input
        {...{ id, type, name, value }}
        defaultChecked={form.values[name]?.split("\n").includes(value)}
        aria-describedby={hint && `${id}-hint`}
      />
      <label htmlFor={id}>{label}</label>
      <Hint id={id} text={hint} />
      {children && <div className="if-chosen">{children}</div>}
    </div>
  );
}

function Hint({ id, text }: { id: string; text: string | undefined }): ReactNode {
  return (
    text && (
      <p id={`${id}-hint`} className="small">
        {text}
      </p>
    )
  );
}

export function HiddenFields({ values }: { values: Record<string, string> }): ReactNode {
  return Object.entries(values).map(([name, value]) => (
    <input key={name} type="hidden" name={name} value={value} />
  ));
}
