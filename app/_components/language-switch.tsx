import type { ReactNode } from "react";
import { languageName } from "#lib/locales/language";
import { formElementId, REDISPLAY_BUTTON } from "../_site/form.ts";
import { pagePath, type PageProps } from "../_site/pages.ts";
import { LANGUAGE_FIELD, type Page } from "../_site/routing.ts";

interface LanguageSwitchProps extends PageProps {
  page: Page;
  /** The id of the page's form. */
  form: string | undefined;
}

/** With JavaScript, page-script.ts adds the reader's section to the links. Without it, buttons may replace them. */
export function LanguageSwitch({ context, page, form }: LanguageSwitchProps): ReactNode {
  const { identity, words } = context;
  const choices = identity.site.languages.map((language) => ({
    language,
    href: pagePath(identity, language, page),
    label: {
      lang: language,
      "aria-current": language === context.language,
      children: languageName(language),
    },
  }));
  return (
    <nav className="languages" aria-label={words.site.languages}>
      {choices.map(({ language, href, label }) => (
        <a key={language} {...label} href={href} hrefLang={language} />
      ))}
      {/* Only submitting the form can carry its input to the other language's page. */}
      {form !== undefined && (
        <noscript>
          {/* Enter in a field presses the form's first button, which must not be a language. */}
          <input type="submit" form={formElementId(form)} hidden />
          {choices.map(({ language, href, label }) => (
            <button
              key={language}
              {...label}
              form={formElementId(form)}
              formAction={href}
              formNoValidate
              name={REDISPLAY_BUTTON}
            />
          ))}
        </noscript>
      )}
      {/* A link cannot keep the URL's fragment, but a form with no action does. It needs a server's redirect. */}
      {form === undefined && context.hasTools && (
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
