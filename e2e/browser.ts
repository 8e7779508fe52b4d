import { chromium, type Page } from "playwright-core";
import { findProgram } from "./programs.ts";

export const chromiumPath = findProgram(["chromium", "chromium-browser", "google-chrome"], "chromium");
export const firefoxPath = findProgram(["firefox-esr", "firefox"], "firefox-esr");

export function launchChromium() {
  return chromium.launch({
    executablePath: chromiumPath,
    // Software WebGL, for machines with no GPU.
    args: ["--enable-unsafe-swiftshader"],
  });
}

/** A script for a page, which makes it one that is denied storage. */
export const NO_STORAGE = `for (const name of ["localStorage", "sessionStorage"])
  Object.defineProperty(window, name, { get() { throw new DOMException("Denied", "SecurityError"); } });`;

/** A script for a page, which makes it one that has no WebGL. */
export const NO_WEBGL = `{
  const { getContext } = HTMLCanvasElement.prototype;
  HTMLCanvasElement.prototype.getContext = function (type, options) {
    return type.includes("webgl") ? null : getContext.call(this, type, options);
  };
}`;

/** Real touches, each `[id, x, y]`. A start or a move lists every finger that is down, and an end those that lift. */
export async function thumbsOn(page: Page) {
  const session = await page.context().newCDPSession(page);
  return (type: "touchStart" | "touchMove" | "touchEnd" | "touchCancel", ...points: number[][]) =>
    session.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: points.map(([id, x, y]) => ({ id, x, y })),
    });
}

/** Reloads a game's page with no script, and takes the way on that it offers after a wait. */
export async function retryWithoutScript(page: Page) {
  await page.route("**/*.{js,tsx}", (route) => route.fulfill({ contentType: "text/javascript", body: "" }));
  await page.reload();
  await page.unrouteAll();
  await page.evaluate("for (const wait of document.getAnimations()) wait.finish()");
  await page.getByText("Try again").click();
  await page.locator("main[data-phase]").waitFor();
}
