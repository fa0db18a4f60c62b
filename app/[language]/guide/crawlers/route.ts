import { CrawlersGuide } from "../../../_text-pages/crawlers-guide.tsx";
import { serveTextPage } from "../../../_text-pages/serve.ts";

export const dynamic = "force-dynamic";
export const GET = serveTextPage("guide/crawlers", CrawlersGuide);
