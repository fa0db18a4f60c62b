import type { ReactNode } from "react";
import { languageName } from "#lib/locales/language";
import { pagePath, type PageProps } from "../_site/pages.ts";
import { LANGUAGE_FIELD, type Page } from "../_site/routing.ts";
import { formElementId } from "../_tools/form.ts";
import { SHOW_ONLY } from "../_tools/visit.ts";

interface LanguageSwitchProps extends PageProps {
  page: Page;
  /** The id of the page's form. */
  form: string | undefined;
  rest: string | undefined;
}

/** With JavaScript, page-script.ts adds the reader's section to the links. Without it, buttons may replace them. */
export function LanguageSwitch({ context, page, form, rest = "" }: LanguageSwitchProps): ReactNode {
  const { identity, words } = context;
  const choices = identity.site.languages.map((language) => ({
    language,
    href: pagePath(identity, language, page) + rest,
    label: {
      lang: language,
      "aria-current": language === context.language,
      children: languageName(language),
    },
  }));
  // Only posting the form can carry its input, and its answer, to the other language's page.
  if (form !== undefined) {
    return (
      <nav className="languages" aria-label={words.site.languages}>
        {/* Enter in a field presses the form's first button, which must not be a language. */}
        <input type="submit" form={formElementId(form)} hidden />
        {choices.map(({ language, href, label }) => (
          <button key={language} {...label} form={formElementId(form)} formAction={href} name={SHOW_ONLY} />
        ))}
      </nav>
    );
  }
  return (
    <nav className="languages" aria-label={words.site.languages}>
      {choices.map(({ language, href, label }) => (
        <a key={language} {...label} href={href} hrefLang={language} />
      ))}
      {/* A link cannot keep the URL's fragment, but a form with no action does. It needs a server's redirect. */}
      {context.hasTools && (
        <noscript>
          <form>
            {choices.map(({ language, label }) => (
              <button key={language} {...label} name={LANGUAGE_FIELD} value={language} />
            ))}
          </form>
        </noscript>
      )}
    </nav>
  );
}
