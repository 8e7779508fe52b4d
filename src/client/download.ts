import { TickworkError } from "../core/errors.ts";

/** The waits add up to about 8 s. */
const RETRIES = 5;
const FIRST_WAIT_MS = 250;

/** Imports a module that no bundler has seen. */
export function importUrl(url: string): Promise<object> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ url);
}

/**
 * Calls `load` again while it fails, as on a proxy's 502. A browser may remember that an import failed, so `load` is
 * given a fragment to end its URLs with, which makes them new to the browser and to nobody else.
 */
export async function retrying<Result>(load: (fragment: string) => Promise<Result>): Promise<Result> {
  for (let retries = 0; ; retries++) {
    try {
      return await load(retries ? `#${Math.random()}` : "");
    } catch (thrown) {
      if (thrown instanceof TickworkError || retries === RETRIES) throw thrown;
      await new Promise((resolve) => setTimeout(resolve, FIRST_WAIT_MS * 2 ** retries));
    }
  }
}
