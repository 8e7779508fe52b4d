import type { Command } from "commander";
import { messageOf, TickworkError } from "../../core/errors.ts";
import { hostOf, type ListenFlags, withGrace, withListenOptions } from "../options.ts";
import { announce, closeOnSignal } from "../running.ts";

/** Adds `tickwork dev`. */
export function addDevCommand(program: Command): void {
  withListenOptions(program.command("dev"))
    .description("serve the page and the game on one port, with hot reload")
    .action(async (entry: string | undefined, flags: ListenFlags) => {
      const [{ createServer }, { openProject, pagePaths }, { pluginsFor }] = await Promise.all([
        import("vite"),
        import("../../tools/project/project.ts"),
        import("../../tools/vite/plugin.ts"),
      ]);
      const project = await openProject({ entry, config: flags.config });
      const pages = [...project.pages.values()].filter((page) => page !== undefined);
      let devtoolsLink: URL | undefined;
      const vite = await createServer({
        root: project.root,
        appType: "mpa",
        clearScreen: false,
        plugins: pluginsFor(
          async () => ({ ...project, config: withGrace(project.config, flags) }),
          project.configFile,
          (link) => {
            devtoolsLink = link;
          },
        ),
        server: {
          host: hostOf(flags),
          port: flags.port ?? 3000,
          // With no port asked for, the next free one will do.
          strictPort: flags.port !== undefined,
          // The first page's modules are compiled while its browser is on the way.
          warmup: { clientFiles: pages.slice(0, 1) },
        },
      }).catch((cause: unknown) => {
        if (cause instanceof TickworkError) throw cause;
        throw new TickworkError("bad-config", `Vite did not start: ${messageOf(cause)}`, { cause });
      });
      closeOnSignal(() => vite.close());
      await vite.listen().catch((cause: unknown) => {
        throw new TickworkError(
          "listen-failed",
          `${messageOf(cause)}. Choose another with --port or --host.`,
          { cause },
        );
      });
      const [url, ...others] = [...(vite.resolvedUrls?.local ?? []), ...(vite.resolvedUrls?.network ?? [])];
      announce(url.replace(/\/$/, ""), pagePaths(project));
      for (const other of others) console.log(`  also at ${other}`);
      console.log(`  devtools: ${devtoolsLink}`);
      if (pages.length === 0) {
        console.log("There is no page yet: put an index.html beside the game, or connect() to this address.");
      }
    });
}
