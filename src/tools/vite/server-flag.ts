import MagicString from "magic-string";
import { parseSync } from "rolldown/utils";
import type { Plugin } from "vite";
import { findServerFlags, SERVER_FLAG } from "../bundle/server-only.ts";

/** Gives `import.meta.server` its value in game files that Vite loads: false in a page, and true in a test. */
export function serverFlagPlugin(): Plugin {
  return {
    name: "tickwork:server-flag",
    transform: {
      filter: { id: /\.[cm]?[jt]sx?(?:\?|$)/, code: SERVER_FLAG },
      handler(code) {
        const { command, consumer, mode } = this.environment.config;
        // A site may be built in a mode called "test" too.
        const isServer = consumer === "server" || (mode === "test" && command === "serve");
        const text = new MagicString(code);
        for (const { start, end } of findServerFlags(parseSync("module.js", code).program))
          text.update(start, end, `${isServer}`);
        return { code: text.toString(), map: text.generateMap({ hires: "boundary" }) };
      },
    },
  };
}
