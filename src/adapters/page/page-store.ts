import type { TickworkError } from "../../core/errors.ts";
import type { Store } from "../../runtime/store.ts";
import { forwardingStore, TableStore } from "../stores/tables/table-store.ts";
import type { Change, SaveDatabase } from "./save-database.ts";
import { savedTables } from "./saved-tables.ts";

/**
 * A store in memory. With a database, a call resolves once it and all before it are saved there. After a write that
 * fails every call does, so the save is always the store as it once was.
 */
export async function openPageStore(
  database: SaveDatabase | undefined,
  onLost: (error: TickworkError) => void,
): Promise<Store> {
  const unsaved: Change[] = [];
  const tables = savedTables((await database?.take()) ?? [], (change) => unsaved.push(change));
  const store = new TableStore(tables, Date.now);
  let saving = Promise.resolve();
  return {
    ...forwardingStore(async (method, parameters) => {
      const result = Reflect.apply(store[method], store, parameters);
      const changes = unsaved.splice(0);
      // So that a tab with nothing to write still finds out that another has taken over.
      if (database && (changes.length > 0 || method === "heartbeat")) {
        saving = saving.then(() => database.write(changes));
        saving.catch(onLost);
      }
      await saving;
      return result;
    }),
    close: () => saving.catch(() => {}).then(() => database?.close()),
  };
}
