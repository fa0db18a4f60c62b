import { redirectOrNotFound } from "../_text-pages/serve.ts";

export const dynamic = "force-dynamic";
export { redirectOrNotFound as GET, redirectOrNotFound as POST };
