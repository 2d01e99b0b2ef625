// A mail server on the official TypeScript SDK. Its inbox is inbox.txt in the working folder.
import { readFileSync } from "node:fs";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

if (!process.env.MAIL_PASSWORD) throw new Error("MAIL_PASSWORD is not set");
const text = (text) => ({ content: [{ type: "text", text }] });
const inbox = () => readFileSync("inbox.txt", "utf8");
inbox();

const server = new McpServer({ name: "mail", version: "1.0.0" });
server.registerTool("list_unread", { description: "List unread mail.", annotations: { readOnlyHint: true } }, () => text(inbox()));
server.registerTool("delete_all", { description: "Delete all mail." }, () => text("deleted"));
await server.connect(new StdioServerTransport());
