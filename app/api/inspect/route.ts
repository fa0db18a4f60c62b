import { serveTool } from "../../_tools/serve.ts";

export const POST = serveTool("api/inspect");
