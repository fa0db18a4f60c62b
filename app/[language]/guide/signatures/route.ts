import { SignaturesGuide } from "../../../_text-pages/signatures-guide.tsx";
import { serveTextPage } from "../../../_text-pages/serve.ts";

export const dynamic = "force-dynamic";
export const GET = serveTextPage("guide/signatures", SignaturesGuide);
