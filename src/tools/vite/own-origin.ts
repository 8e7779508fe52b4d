import type { IncomingMessage } from "node:http";
import { isIP } from "node:net";

type AllowedHosts = readonly string[] | true;

const LOOPBACK_NAME = /^(?:(?:[\w.-]+\.)?localhost|127\.0\.0\.1|\[::1\])$/;

/**
 * Whether a page may play: it is this server's, or on another port of the same machine, as a framework's own dev server
 * is. Any site that the author visits can open a socket to this machine, or point its own name at it.
 */
export function mayPlay({ headers }: Pick<IncomingMessage, "headers">, allowedHosts: AllowedHosts): boolean {
  if (headers.origin === undefined) return true;
  const [page, server] = [headers.origin, `http://${headers.host}`].map((url) =>
    URL.canParse(url) ? new URL(url).hostname : "",
  );
  if (LOOPBACK_NAME.test(page) && LOOPBACK_NAME.test(server)) return true;
  return page === server && isAllowed(page, allowedHosts);
}

/** A page's plain GET names no origin, so the host is judged in its place, with what the browser says of the sender. */
export function isOwnRequest({ headers }: IncomingMessage, allowedHosts: AllowedHosts): boolean {
  const { host, origin = `http://${host}`, "sec-fetch-site": site = "none" } = headers;
  if (!["none", "same-origin"].includes(String(site)) || !URL.canParse(origin)) return false;
  const page = new URL(origin);
  return page.host === host && isAllowed(page.hostname, allowedHosts);
}

function isAllowed(hostname: string, allowedHosts: AllowedHosts): boolean {
  if (hostname === "") return false;
  if (allowedHosts === true || isIP(hostname.replace(/^\[|\]$/g, "")) !== 0) return true;
  const isNamed = (name: string): boolean =>
    name.startsWith(".") ? `.${hostname}`.endsWith(name) : hostname === name;
  return [".localhost", ...allowedHosts].some(isNamed);
}
