import { type PageContext, pagePath } from "../../_site/pages.ts";

/** The path of a site's own page, or of the start page if `site` is empty. */
export function sitePath({ identity, language }: PageContext, site = ""): string {
  return pagePath(identity, language, "my-site") + (site && `/${site}`);
}

/** The ids of a site's forms begin with this, so that the tab can forget them together. */
export const SITE_FORMS = "site/";

export function formId(site: string, name = ""): string {
  return `${SITE_FORMS}${site}/${name}`;
}
