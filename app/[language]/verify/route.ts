import { serveTextPage } from "../../_text-pages/serve.ts";
import { VerifyPage } from "../../_text-pages/verify-page.tsx";

export const dynamic = "force-dynamic";
export const GET = serveTextPage("verify", VerifyPage);
