import { markdownDocument } from "../../_text-pages/markdown.tsx";
import { serveDocument } from "../../_text-pages/serve.ts";

export const dynamic = "force-dynamic";
export const GET = serveDocument("verify.md", markdownDocument);
