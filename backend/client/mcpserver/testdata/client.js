// Drives `systole mcp` with the official TypeScript SDK, and prints what each step returned.
// Usage: node client.js SYSTOLE STEPS, where a step is {tool, arguments} or {run: [ARGUMENT...]}.
import { execFileSync } from "node:child_process";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [systole, steps] = process.argv.slice(2);
const client = new Client({ name: "peer", version: "1.0.0" });
const errors = [];
client.onerror = (error) => errors.push(String(error));
await client.connect(new StdioClientTransport({ command: systole, args: ["mcp"], env: process.env }));

const { tools } = await client.listTools();
const results = [];
for (const step of JSON.parse(steps)) {
  if (step.run) {
    results.push(JSON.parse(execFileSync(systole, [...step.run, "--json"], { encoding: "utf8" })));
  } else {
    results.push(await client.callTool({ name: step.tool, arguments: step.arguments }).catch((error) => ({ thrown: error.message })));
  }
}
await client.close();
console.log(JSON.stringify({ tools, results, errors }));
