// What differs between Node and a page. This file serves both; bundlers for pages take the shorter environment.browser.ts.
import { importUrl } from "./download.ts";

export function mayHaveWebTransport(): unknown {
  return globalThis.WebTransport || Number.parseInt(globalThis.process?.versions?.node, 10) >= 24;
}

/** Node 20 has no WebSocket. The name is kept from bundlers, as browsers never need it. */
export async function webSocketClass(nodeModule = "ws"): Promise<typeof WebSocket> {
  return globalThis.WebSocket ?? ((await importUrl(nodeModule)) as typeof globalThis).WebSocket;
}

/** Imports a module that a server gives out. */
export async function importServed(url: URL, trustServerCode: boolean): Promise<object> {
  if (!globalThis.process?.versions?.node) return importUrl(url.href);
  const { downloadCode } = await import("./node-code.ts");
  return importUrl(await downloadCode(url, trustServerCode));
}
