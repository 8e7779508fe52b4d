import type { Command } from "commander";
import { findConfig, type StoreFlags, withStore, withStoreOptions } from "../project-store.ts";

/** Adds `tickwork discard`. */
export function addDiscardCommand(program: Command): void {
  withStoreOptions(program.command("discard"))
    .description(
      "end the rooms of a game that no server runs any more, and print and drop its undelivered reports",
    )
    .argument("<game>", "the name under which they are stored")
    .action(async (game: string, flags: StoreFlags) => {
      const [{ count, discardGame }, { nodePorts }] = await Promise.all([
        import("../../runtime/maintenance/unserved-games.ts"),
        import("../../adapters/node/node-ports.ts"),
      ]);
      const { rooms, reports } = await withStore(await findConfig(flags, false), (store) =>
        discardGame(nodePorts(store), game, ({ id, json }) =>
          console.log(JSON.stringify({ id, game, ...JSON.parse(json) })),
        ),
      );
      // Standard output holds the reports alone, so that it can be kept.
      console.error(`Ended ${count(rooms, "room")} of ${game}, and dropped ${count(reports, "report")}.`);
    });
}
