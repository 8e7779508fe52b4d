import Database from "libsql";
import { SCHEMA, SCHEMA_VERSION } from "./sqlite-schema.ts";

/** One open journal file, with its statements prepared once. Using it after `close` makes the driver end the process. */
export class SqliteConnection {
  readonly #database: Database.Database;
  readonly #statements = new Map<string, Database.Statement>();

  constructor(file: string) {
    this.#database = new Database(file);
    // FULL, since clients throw their events away on our word that they are durable.
    this.#database.exec("PRAGMA busy_timeout = 2000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    const [{ user_version: version }] = this.all<{ user_version: number }>("PRAGMA user_version");
    if (version > SCHEMA_VERSION) throw new Error("a newer Tickwork wrote it. Upgrade Tickwork");
    this.atomically(() => this.#database.exec(SCHEMA));
  }

  atomically<Result>(work: () => Result): Result {
    if (this.#database.inTransaction) return work();
    this.run("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.run("COMMIT");
      return result;
    } finally {
      // A full disk may have rolled it back already.
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
    }
  }

  /** Returns how many rows it changed. */
  run(sql: string, ...parameters: unknown[]): number {
    return this.#statement(sql).run(parameters.map((parameter) => parameter ?? null)).changes;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#statement(sql).all(parameters) as Row[];
  }

  close(): void {
    // So that the one file is whole, for a copy or a backup.
    this.#database.exec("PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)");
    this.#database.close();
  }

  #statement(sql: string): Database.Statement {
    const statement = this.#statements.get(sql) ?? this.#database.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
