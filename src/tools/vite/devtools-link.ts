import type { Plugin } from "vite";
import { DEVTOOLS_PATH } from "../../adapters/node/admin/admin-routes.ts";
import { pageScriptPlugin } from "./page-script.ts";

const MODULE_ID = "/@tickwork/devtools-link";

/** In a shadow root, so that the game's styles and selectors pass it by. The devtools' own frames get none. */
const SOURCE = `
if (window.top === window) {
  const holder = document.createElement("tickwork-devtools");
  const style = document.createElement("style");
  style.textContent = "a{position:fixed;z-index:2147483646;left:0;bottom:0;padding:2px 7px;border-top-right-radius:6px;" +
    "background:#11151c;color:#dfe6f1;opacity:.35;font:10px/14px system-ui,sans-serif;text-decoration:none}" +
    "a:hover,a:focus-visible{opacity:1}";
  const link = document.createElement("a");
  link.textContent = "devtools";
  link.target = "_blank";
  link.href = "${DEVTOOLS_PATH}?" + new URLSearchParams({ page: location.pathname + location.search });
  holder.attachShadow({ mode: "open" }).append(style, link);
  document.documentElement.append(holder);
}
`;

/** Puts a small link to the devtools in a corner of each page. */
export function devtoolsLinkPlugin(): Plugin {
  return pageScriptPlugin("tickwork:devtools-link", MODULE_ID, SOURCE);
}
