// Stands in for environment.ts, by the `browser` field of package.json.
import { importUrl } from "./download.ts";
import type * as Environment from "./environment.ts";

export const mayHaveWebTransport: typeof Environment.mayHaveWebTransport = () => globalThis.WebTransport;

export const webSocketClass: typeof Environment.webSocketClass = async () => WebSocket;

export const importServed: typeof Environment.importServed = (url) => importUrl(url.href);
