import type { Command } from "commander";
import { type ProjectFlags, withProjectOptions } from "../options.ts";

/** Adds `tickwork doctor`. */
export function addDoctorCommand(program: Command): void {
  withProjectOptions(program.command("doctor"))
    .description("check that a game is deterministic, and print its budget; exit 1 if it is not")
    .action(async (entry: string | undefined, { config }: ProjectFlags) => {
      const [{ openProject }, { gamesOf }, { loadGame }, { examine }, { formatVerdict }] = await Promise.all([
        import("../../tools/project/project.ts"),
        import("../../runtime/config.ts"),
        import("../../tools/bundle/load-game.ts"),
        import("../../tools/doctor/examine.ts"),
        import("../../tools/doctor/verdict.ts"),
      ]);
      const project = await openProject({ entry, config });
      const games = gamesOf(project.config);
      for (const [name, game] of games) {
        const loaded = await loadGame(game.entry);
        // With no config the game may be for `createServer`, whose hooks are out of sight.
        const hasAccounts = project.configFile === undefined || game.hooks?.authenticate !== undefined;
        const verdict = examine(loaded, { hasAccounts });
        const text = [formatVerdict(verdict), ...loaded.game.notices].join("\n");
        console.log(games.size > 1 ? `${name}: ${text}` : text);
        if (!verdict.ok) process.exitCode = 1;
      }
    });
}
