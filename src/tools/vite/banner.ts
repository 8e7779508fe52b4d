import type { Plugin } from "vite";
import { pageScriptPlugin } from "./page-script.ts";

/** Carries `{ text }`, or no text once all is well. The page sends it, empty, to ask. */
export const REJECTION_EVENT = "tickwork:rejection";
const MODULE_ID = "/@tickwork/banner";

/** A banner and not Vite's overlay, since the game under it is still being played. */
const SOURCE = `
const banner = document.createElement("pre");
banner.id = "tickwork-rejection";
banner.role = "alert";
banner.title = "Double-click to hide";
banner.style.cssText = "position:fixed;z-index:2147483647;inset:auto 12px 12px;margin:0;max-height:40vh;overflow:auto;" +
  "padding:12px 16px;border-left:4px solid #ff6b6b;border-radius:6px;background:#1b1416f2;color:#ffe3e3;" +
  "font:13px/1.5 ui-monospace,monospace;white-space:pre-wrap;text-align:left;user-select:text";
banner.ondblclick = () => banner.remove();
import.meta.hot.on("${REJECTION_EVENT}", ({ text }) => {
  banner.textContent = text ?? "";
  if (text) document.body.append(banner);
  else banner.remove();
});
import.meta.hot.send("${REJECTION_EVENT}", {});
`;

/** Shows, in each page, why the latest edit was rejected. */
export function bannerPlugin(): Plugin {
  return pageScriptPlugin("tickwork:banner", MODULE_ID, SOURCE);
}
