import { TickworkError } from "../core/errors.ts";

/** A server's module as an address that Node can import. A browser keeps such code in its sandbox; here it could do anything. */
export async function downloadCode(url: URL, trustServerCode: boolean): Promise<string> {
  if (!trustServerCode && !/^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname)) {
    throw new TickworkError(
      "untrusted-code",
      `This game has its clients run code from ${url.host}. If you trust that server, pass trustServerCode: true.`,
    );
  }
  const response = await fetch(url, { redirect: "error" });
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  return `data:text/javascript,${encodeURIComponent(await response.text())}`;
}
