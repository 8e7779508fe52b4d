import { chromium } from "playwright-core";
import { findProgram } from "./programs.ts";

export const chromiumPath = findProgram(["chromium", "chromium-browser", "google-chrome"], "chromium");

export function launchChromium() {
  return chromium.launch({
    executablePath: chromiumPath,
    // Software WebGL, for machines with no GPU.
    args: ["--enable-unsafe-swiftshader"],
  });
}
